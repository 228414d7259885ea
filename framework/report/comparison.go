package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// Comparison prints what was fixed and what regressed.
func Comparison(w io.Writer, c result.Comparison, style Style) {
	p := &printer{Style: style}
	p.differences(c)
	p.comparisonVerdict(c, c.Verdict(), "")
	_, _ = io.WriteString(w, p.String())
}

// Builds prints the comparison of two builds, and the run in which one replaced the other, with one verdict for both.
func Builds(w io.Writer, c result.Comparison, swap *result.Report, verdict result.Outcome, style Style) {
	p := &printer{Style: style}
	p.differences(c)
	p.line("")
	p.line(p.paint(ansiBold, "The swap"))
	p.run(newView(swap))
	p.comparisonVerdict(c, verdict, map[status]string{
		passed:       "The swap passed. ",
		failed:       "The swap failed. ",
		inconclusive: "The swap is inconclusive. ",
	}[statusOfOutcome(swap.Verdict)])
	_, _ = io.WriteString(w, p.String())
}

func (p *printer) differences(c result.Comparison) {
	var builds facts
	builds.prose("old", describeBuild(c.Old))
	builds.prose("new", describeBuild(c.New))
	builds.prose("differ in", strings.Join(result.OtherInputs(c.Old, c.New), "; "))
	p.facts(builds)
	if p.Verbose {
		p.facts(coverage(c.New, c.New.Conformance(), maxCoverageLines))
	} else {
		p.facts(briefCoverage(c.New, c.New.Conformance()))
	}

	for _, f := range group(c.Old, c.Fixed) {
		p.line("")
		p.heading(ansiGreen, "FIXED", "was "+f.status.label()+" "+f.title())
		p.extent(f)
	}
	for _, part := range []struct {
		label   string
		results []result.Result
	}{{"REGRESSED", c.Regressed}, {"NEW", c.Appeared}} {
		for _, f := range group(c.New, part.results) {
			p.finding(part.label, "now "+f.status.label()+" "+f.title(), f)
		}
	}
	untested := slices.DeleteFunc(slices.Clone(c.Untold), func(r result.Result) bool { return !r.Damaged() })
	for _, f := range group(c.Old, untested) {
		p.line("")
		p.heading(ansiMagenta, "NOT TESTED AGAIN", "was "+f.status.label()+" "+f.title())
		p.extent(f)
	}
	for _, f := range findingsOf(c.New) {
		if f.status == inconclusive {
			p.finding(f.status.label(), f.title(), f)
		}
	}
}

// extent tells where a finding of the old report showed.
func (p *printer) extent(f *finding) {
	if p.Verbose {
		p.facts(f.extent())
	} else {
		p.facts(f.briefExtent())
	}
}

// comparisonVerdict ends with the one verdict. lead goes before its sentence.
func (p *printer) comparisonVerdict(c result.Comparison, outcome result.Outcome, lead string) {
	sentences := map[status]string{
		passed:       "The new report has no failure that the old one lacks.",
		failed:       "The new report has failures that the old one lacks.",
		inconclusive: "No new failure, but not everything could be compared.",
	}
	verdict := statusOfOutcome(outcome)
	p.line("")
	p.heading(looks[verdict].ansi, verdict.label(), lead+sentences[statusOfOutcome(c.Verdict())])
	p.paragraph(fmt.Sprintf("%d fixed, %d regressed, %d new, %d not told; unchanged: %d passing, %d failing or warning.",
		len(c.Fixed), len(c.Regressed), len(c.Appeared), len(c.Untold), c.StillPassing, c.StillDamaged))
}

func describeBuild(r *result.Report) string {
	text := toolName(r)
	if r.Tool.Library != "" {
		text += ", k8s.io/api " + r.Tool.Library
	}
	if r.Tool.ControllerRuntime != "" {
		text += ", controller-runtime " + r.Tool.ControllerRuntime
	}
	return text + ": " + string(r.Verdict)
}
