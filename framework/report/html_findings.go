package report

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

type pageFinding struct {
	// ID is its address in the page, and SameCauseAs that of a finding whose cause and fix hold here too.
	ID, SameCauseAs string
	Look            look
	Label           string
	Title           []titlePart
	// Fields stand under the title at the top of the page, and MoreFields are folded there.
	Fields, MoreFields []pageField
	// WarningFields are those that the title does not count. They are folded too.
	WarningFields           []pageField
	Facts, Timeline, Extent []pageFact
	Links                   []pageLink
}

// A titlePart is some words, and the name of a field that follows them.
type titlePart struct{ Text, Code string }

// A pageField is a damaged field. Address opens the cell that shows it best.
type pageField struct {
	Name, Address string
	Outcomes      []fieldOutcome
}

type fieldOutcome struct {
	Look     look
	Versions string
}

var (
	notInAddress = regexp.MustCompile(`[^a-z0-9]+`)
	stepLabels   = map[string]string{"stored": "Stored", "read": "The tool read", "sent": "Sent", "left": "Left"}
)

// pageFindings has one for each of the view's findings, in their order.
func (v *view) pageFindings(files reportFiles) []pageFinding {
	all, taken := make([]pageFinding, len(v.findings)), map[string]int{}
	for i, f := range v.findings {
		id := findingID(f)
		if taken[id]++; taken[id] > 1 {
			id = fmt.Sprint(id, "--", taken[id])
		}
		var timeline facts
		for _, moment := range diagnosisOf(f.example()).Timeline {
			timeline.verbatim(stepLabels[moment.Step], moment.Text)
		}
		p := pageFinding{
			ID:       id,
			Look:     looks[f.status],
			Label:    f.status.label(),
			Title:    titleParts(f.title()),
			Facts:    folded(append(f.whichExample(), explanationInPage(f)...), linesInView),
			Timeline: folded(timeline, linesInView),
			Extent:   folded(extentInPage(f), listItemsInView),
			Links:    files.linksOf(f),
		}
		p.Fields, p.MoreFields = fold(pageFields(f, f.worstPart().fieldNames()), fieldsInView(len(v.findings)))
		p.WarningFields = pageFields(f, f.fieldsThatOnlyWarn())
		if f.sameCauseAs != nil {
			p.SameCauseAs = all[slices.Index(v.findings, f.sameCauseAs)].ID
		}
		all[i] = p
	}
	return all
}

// fieldsInView shares the first screen between the findings.
func fieldsInView(findings int) int {
	const rows, fewest = 16, 3
	return max(rows/findings, fewest)
}

func findingsHeading(findings []pageFinding) string {
	switch {
	case len(findings) == 0:
		return "No findings"
	case slices.ContainsFunc(findings, func(f pageFinding) bool { return len(f.Fields) > 0 }):
		return "Damaged fields, in " + count(len(findings), "finding")
	}
	return count(len(findings), "finding")
}

// findingID does not depend on the title, so that an address outlasts a change of versions or fields.
func findingID(f *finding) string {
	words := fmt.Sprint(looks[f.status].Name, " ", f.class, " ", f.mechanism, " ", f.check)
	if f.future {
		words += " future"
	}
	return strings.Trim(notInAddress.ReplaceAllString(strings.ToLower(display.Clip(words, 80)), "-"), "-")
}

// titleParts splits a title at its pairs of backticks.
func titleParts(title string) (parts []titlePart) {
	for title != "" {
		var part titlePart
		part.Text, title, _ = strings.Cut(title, "`")
		part.Code, title, _ = strings.Cut(title, "`")
		parts = append(parts, part)
	}
	return parts
}

// pageFields gives some of a finding's real fields, each with the versions that show it.
func pageFields(f *finding, names []string) (fields []pageField) {
	if !f.status.damaged() || f.future {
		return nil
	}
	resultsOf, fieldsOfCheck := map[string][]*result.Result{}, fieldsByCheck(f.report)
	for _, r := range f.results {
		for _, name := range fieldNamesOf(r, fieldsOfCheck) {
			resultsOf[name] = append(resultsOf[name], r)
		}
	}
	for _, name := range names {
		results := resultsOf[name]
		fields = append(fields, pageField{display.Line(name), cellAddress(results[0]), outcomesByVersion(results)})
	}
	return fields
}

// outcomesByVersion names each version once, under its worst status.
func outcomesByVersion(results []*result.Result) (outcomes []fieldOutcome) {
	worstOn := map[string]status{}
	for _, r := range results {
		worstOn[r.K8s] = max(worstOn[r.K8s], statusOf(r))
	}
	versionsWith := map[status][]string{}
	for version, worst := range worstOn {
		versionsWith[worst] = append(versionsWith[worst], version)
	}
	for _, s := range []status{failed, known, warned} {
		if versions := versionsWith[s]; len(versions) > 0 {
			outcomes = append(outcomes, fieldOutcome{looks[s], display.Line(VersionRanges(versions))})
		}
	}
	return outcomes
}

// cellAddress is what page.js reads to open a result's cell, with its kind first.
func cellAddress(r *result.Result) string {
	state := url.Values{"check": {display.Line(r.Check)}, "on": {clusterID(r.Target())}, "first": {display.Line(r.Kind)}}
	return "#" + state.Encode()
}

func clusterID(target result.Target) string {
	return display.Line(target.Backend + "-" + target.K8s + "-" + target.Gates)
}
