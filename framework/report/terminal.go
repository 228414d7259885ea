package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Style is how a terminal is written to.
type Style struct {
	Colour bool
	// Verbose adds the details that a first look does not need.
	Verbose bool
}

// Terminal prints what was not tried, a table of versions, each finding once, and the verdict.
func Terminal(w io.Writer, r *result.Report, style Style) {
	_, _ = io.WriteString(w, newView(r).terminal(style))
}

func (v *view) terminal(style Style) string {
	p := &printer{Style: style}
	p.run(v)
	p.line("")
	p.heading(looks[statusOfOutcome(v.Verdict)].ansi, v.verdictLabel(), toolName(v.Report)+" "+v.predicate())
	if style.Verbose {
		p.paragraph(v.tally())
	} else {
		p.line(v.wayToDetails())
	}
	return p.String()
}

// run prints all but the verdict.
func (p *printer) run(v *view) {
	title := toolName(v.Report) + " (" + display.Line(v.Tool.Type) + ")"
	if v.Tool.Library != "" {
		title += ", built with k8s.io/api " + display.Line(v.Tool.Library)
	}
	p.line(p.paint(ansiBold, display.Clip(title, width)))
	if p.Verbose {
		p.facts(v.coverage)
		p.matrix(v.matrix)
	} else {
		p.facts(briefCoverage(v.Report, v.levels))
		p.briefMatrix(v.matrix)
	}
	for _, f := range v.findings {
		p.finding(f.status.label(), f.title(), f)
	}
	if p.Verbose {
		p.section("The baseline", v.accepted)
		p.section("Exclusions and notes", exclusionsAndNotes(v.Report, maxListedLines))
	} else {
		// An entry that still fails has its finding above.
		p.section("The baseline", slices.DeleteFunc(slices.Clone(v.accepted), func(f fact) bool { return f.Label == stillFails }))
	}
}

func (p *printer) finding(label, title string, f *finding) {
	p.line("")
	p.heading(looks[f.status].ansi, label, title)
	if p.Verbose {
		p.facts(f.facts(f.report.Folder))
	} else {
		p.facts(f.briefFacts(f.report.Folder))
	}
}

func (p *printer) section(title string, content facts) {
	if len(content) > 0 {
		p.line("")
		p.line(p.paint(ansiBold, title))
		p.facts(content)
	}
}

// wayToDetails is the command that prints what the brief report leaves out.
func (v *view) wayToDetails() string {
	var notes set[string]
	for _, cluster := range v.Clusters {
		notes.addAll(cluster.Notes)
	}
	what := "Details"
	if len(notes.items) > 0 {
		what += ", and " + count(len(notes.items), "note")
	}
	program := "kubeskew"
	if len(v.Options.Command) > 0 {
		program = v.Options.Command[0]
	}
	return what + ": " + display.Line(shellescape.QuoteCommand([]string{program, "report", cmp.Or(v.Folder, "."), "--verbose"}))
}

func (p *printer) matrix(m matrix) {
	if rows := m.brief(); len(rows) > 0 {
		p.tables(m, rows, m.bands())
		p.line("")
		p.legend(legend(rows))
	}
}

// briefMatrix counts the checks on each version. Where there are versions to compare, it names those that fail first.
func (p *printer) briefMatrix(m matrix) {
	if !m.hasAnswers() {
		return
	}
	var named []briefRow
	if len(m.columns) > 1 {
		named = m.worstRows()
	}
	bands := m.bands()
	if len(bands) == 1 {
		bands[0].name = "Kubernetes"
	}
	p.tables(m, append(named, m.totals()...), bands)
	speaksForItself := func(l look) bool { return l == looks[failed] || l == looks[warned] || l == looks[passed] }
	p.legend(slices.DeleteFunc(legend(named), speaksForItself))
}

func (p *printer) tables(m matrix, rows []briefRow, bands []band) {
	// Twelve minors fit beside the labels. More, or longer versions, go on in another table.
	const roomForColumns = 60
	for _, b := range bands {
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
}

func (p *printer) legend(marks []look) {
	if len(marks) == 0 {
		return
	}
	var meanings []string
	for _, l := range marks {
		meanings = append(meanings, l.Mark+": "+l.Meaning)
	}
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
