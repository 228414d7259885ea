package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
)

// maxMarkdownBytes keeps under the 65,536 characters of a GitHub comment,
// the tightest of its limits, with room for the caller's own words.
const maxMarkdownBytes = 60000

// markdown puts all untrusted text in code spans and blocks, where GitHub
// makes no markup, link or mention of it.
func (v *view) markdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s %s: %s %s\n\n%s\n", looks[statusOfOutcome(v.Verdict)].emoji, v.verdictLabel(),
		CodeSpan(toolName(v.Report)), v.predicate(), v.tally())
	if len(v.levels) > 0 {
		fmt.Fprintf(&out, "\nConformance: %s.\n", LevelsInBrief(v.Report, v.levels))
	}

	var sections []string
	if len(v.coverage) > 0 {
		sections = append(sections, "\n"+CodeBlock(plainText(v.coverage)))
	}
	sections = append(sections, v.markdownMatrix()...)
	for _, f := range v.findings {
		heading := fmt.Sprintf("\n### %s %s %s\n\n", looks[f.status].emoji, f.status.label(), f.title())
		sections = append(sections, heading+CodeBlock(plainText(f.facts(""))))
	}
	if len(v.accepted) > 0 {
		sections = append(sections, "\n### The baseline\n\n"+CodeBlock(plainText(v.accepted)))
	}
	if notes := exclusionsAndNotes(v.Report, maxBriefLines); len(notes) > 0 {
		sections = append(sections, "\n### Exclusions and notes\n\n"+CodeBlock(plainText(notes)))
	}
	leftOut := 0
	for _, section := range sections {
		if out.Len()+len(section) > maxMarkdownBytes {
			leftOut++
			continue
		}
		out.WriteString(section)
	}
	if leftOut > 0 {
		fmt.Fprintf(&out, "\n%s did not fit here: see `report.html`.\n", count(leftOut, "section"))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (v *view) markdownMatrix() []string {
	rows := v.matrix.brief()
	if len(rows) == 0 {
		return nil
	}
	var tables []string
	for _, b := range v.matrix.bands() {
		table := display.NewTable(b.name)
		for _, cluster := range v.Clusters[b.first:b.end] {
			table.Header = append(table.Header, display.Line(cluster.K8s))
		}
		for _, r := range rows {
			cells := []string{tableCode(r.label)}
			for _, c := range r.cells[b.first:b.end] {
				cells = append(cells, c.mark(looks[c.status].symbol()))
			}
			table.Add(cells...)
		}
		tables = append(tables, "\n"+table.Markdown())
	}
	var meanings []string
	for _, l := range legend(rows) {
		meanings = append(meanings, l.symbol()+": "+l.Meaning)
	}
	return append(tables, "\nKey: "+strings.Join(meanings, " · ")+"\n")
}

func (l look) symbol() string {
	if l.emoji == "" {
		return l.Mark
	}
	return l.emoji
}

// CodeSpan is Markdown that shows untrusted text as it is, on one line.
func CodeSpan(text string) string {
	text = display.Line(text)
	if !strings.Contains(text, "`") && strings.TrimSpace(text) != "" {
		return "`" + text + "`"
	}
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

// tableCode is CodeSpan for a table's cell, which a bar would end.
func tableCode(text string) string { return CodeSpan(strings.ReplaceAll(text, "|", "¦")) }

// CodeBlock is Markdown that shows untrusted lines as they are.
func CodeBlock(text string) string {
	fence := fenceFor(text, 3)
	return fence + "text\n" + strings.TrimRight(display.Printable(text), "\n") + "\n" + fence + "\n"
}

// fenceFor is a run of backticks longer than any in text.
func fenceFor(text string, shortest int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}
