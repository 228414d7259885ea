package report

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Terminal prints what was not tried, the matrix, each finding once, and the verdict.
func Terminal(w io.Writer, r *result.Report, colour bool) {
	_, _ = io.WriteString(w, newView(r).terminal(colour))
}

func (v *view) terminal(colour bool) string {
	p := &printer{colour: colour}
	p.run(v)
	p.line("")
	p.heading(looks[statusOfOutcome(v.Verdict)].ansi, v.verdictLabel(), toolName(v.Report)+" "+v.predicate())
	p.paragraph(v.tally())
	return p.String()
}

// run prints all but the verdict.
func (p *printer) run(v *view) {
	title := toolName(v.Report) + " (" + display.Line(v.Tool.Type) + ")"
	if v.Tool.Library != "" {
		title += ", built with k8s.io/api " + display.Line(v.Tool.Library)
	}
	p.line(p.paint(ansiBold, display.Clip(title, width)))
	p.facts(v.coverage)
	p.matrix(v.matrix)
	for _, f := range v.findings {
		p.line("")
		p.heading(looks[f.status].ansi, f.status.label(), f.title())
		p.facts(f.facts(v.Folder))
	}
	if len(v.accepted) > 0 {
		p.line("")
		p.line(p.paint(ansiBold, "The baseline"))
		p.facts(v.accepted)
	}
	if notes := exclusionsAndNotes(v.Report, maxBriefLines); len(notes) > 0 {
		p.line("")
		p.line(p.paint(ansiBold, "Exclusions and notes"))
		p.facts(notes)
	}
}

func (p *printer) matrix(m matrix) {
	rows := m.brief()
	if len(rows) == 0 {
		return
	}
	// Twelve minors fit beside the labels. More, or longer versions, go on in another table.
	const roomForColumns = 60
	for _, b := range m.bands() {
		for first := b.first; first < b.end; {
			end, used := first, 0
			for end < b.end && (end == first || used+columnWidth(m.columns[end]) <= roomForColumns) {
				used += columnWidth(m.columns[end])
				end++
			}
			p.line("")
			p.table(m, rows, band{b.name, first, end}, width-used)
			first = end
		}
	}
	var meanings []string
	for _, l := range legend(rows) {
		meanings = append(meanings, l.Mark+": "+l.Meaning)
	}
	p.line("")
	for _, line := range display.Wrap(strings.Join(meanings, "   "), width) {
		p.line(p.paint(ansiDim, line))
	}
}

func columnWidth(cluster result.Cluster) int { return 1 + max(len("FAIL"), len(cluster.K8s)) }

// table prints one band. A label that is longer than room gets a line to itself.
func (p *printer) table(m matrix, rows []briefRow, b band, room int) {
	table := display.NewTable(p.paint(ansiBold, display.Clip(b.name, room)))
	for _, cluster := range m.columns[b.first:b.end] {
		table.Header = append(table.Header, p.paint(ansiBold, display.Line(cluster.K8s)))
	}
	isLong := func(r briefRow) bool { return utf8.RuneCountInString(r.label) > room }
	for _, r := range rows {
		cells := []string{r.label}
		if isLong(r) {
			cells[0] = ""
		}
		for _, c := range r.cells[b.first:b.end] {
			l := looks[c.status]
			cells = append(cells, p.paint(l.ansi, c.mark(l.Mark)))
		}
		table.Add(cells...)
	}
	lines := strings.Split(table.Columns(1), "\n")
	p.line(lines[0])
	for i, r := range rows {
		if isLong(r) {
			p.line(display.Clip(r.label, width))
		}
		p.line(lines[i+1])
	}
}
