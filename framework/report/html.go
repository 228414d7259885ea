package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"line": display.Line, "level": levelName, "join": strings.Join, "splitAfter": strings.SplitAfter,
		"clusterID": clusterID, "setting": setting,
	}
	return template.Must(template.New("page").Funcs(functions).Parse(pageHTML))
})

// page is what page.html shows.
type page struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Verdict                         look
	Label, Sentence, Tally, Conform string
	Bands                           []pageBand
	Columns                         []result.Cluster
	Sections                        []pageSection
	Legend                          []look
	Kinds                           []string
	FindingsHeading                 string
	Findings                        []pageFinding
	Levels                          []pageLevel
	// LeftOut is always in view, and Coverage has the rest of that.
	LeftOut, Coverage         []pageFact
	Baseline, Limits, Subject []pageFact
	Files                     []pageFiles
	Details                   *details
}

type pageLevel struct {
	result.Conformance
	Scope string
}

type pageBand struct {
	Name    string
	Columns int
}

type pageSection struct {
	Name string
	Rows []pageRow
}

type pageRow struct {
	Index int
	Check result.Check
	// Fields has the paths that the check sets, for the text filter.
	Fields string
	Cells  []look
}

func (v *view) html(w io.Writer) error {
	files := openReportFiles(v.evidenceIn, v.linkPrefix)
	defer files.close()
	findings := v.pageFindings(files)
	p := page{
		// Nothing loads, and no script runs but ours, even if escaping were to fail.
		Policy:   fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", policyHash(pageCSS), policyHash(pageJS)),
		Style:    template.CSS(pageCSS),
		Script:   template.JS(pageJS),
		Verdict:  looks[statusOfOutcome(v.Verdict)],
		Label:    v.verdictLabel(),
		Sentence: toolName(v.Report) + " " + v.predicate(),
		Tally:    v.tally(),
		Conform:  LevelsInBrief(v.Report, v.levels),
		Columns:  v.Clusters,
		Sections: v.pageSections(),
		Legend:   looks[notApplicable:],
		Kinds:    kindsOf(v.Results),

		FindingsHeading: findingsHeading(findings),
		Findings:        findings,
		Baseline:        folded(baselineFacts(v.Report, maxListedLines), linesInView),
		Limits:          folded(exclusionsAndNotes(v.Report, maxListedLines), linesInView),
		Subject:         folded(subject(v.Report), linesInView),
		Files:           v.profileAndLogs(files),
		Details:         v.details(findings, files),
	}
	for _, c := range v.levels {
		p.Levels = append(p.Levels, pageLevel{c, scope(v.Report, c)})
	}
	for _, b := range v.matrix.bands() {
		p.Bands = append(p.Bands, pageBand{b.name, b.end - b.first})
	}
	p.LeftOut, p.Coverage = v.leftOut()
	return pageTemplate().Execute(w, p)
}

// leftOut splits what was not tried into a summary and the rest. It adds the versions
// that were not run, and the number of items that the profile declines.
func (v *view) leftOut() (first, rest []pageFact) {
	var summary, others facts
	summary.prose("versions", v.versionsLeftOut()...)
	if declined := len(v.Profile.Unsupported); declined > 0 {
		summary.prose("declined", "the profile lists "+count(declined, "item")+" under unsupported")
	}
	for _, one := range coverage(v.Report, v.levels, maxListedLines) {
		if one.Label == "not tried" {
			summary = append(summary, one)
		} else {
			others = append(others, one)
		}
	}
	const linesAtTop = 3
	return folded(summary, linesAtTop), folded(others, linesInView)
}

func (v *view) versionsLeftOut() []string {
	var byDefault, newer []string
	for _, version := range clusters.AllVersions() {
		switch {
		case slices.ContainsFunc(v.Clusters, func(c result.Cluster) bool { return c.Is(version.String()) }):
		case version.Minor > clusters.LastDefaultMinor:
			newer = append(newer, version.String())
		default:
			byDefault = append(byDefault, version.String())
		}
	}
	lines := []string{VersionRanges(byDefault)}
	if len(newer) > 0 {
		lines = append(lines, VersionRanges(newer)+" (add with --k8s all)")
	}
	return lines
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func kindsOf(results []result.Result) []string {
	var kinds set[string]
	for i := range results {
		kinds.add(results[i].Kind)
	}
	return slices.Sorted(slices.Values(kinds.items))
}

func (v *view) pageSections() []pageSection {
	sections := []pageSection{{Name: "Main checks"}, {Name: "Other checks with findings"}, {Name: "Other checks"}}
	paths := map[string][]string{}
	for _, field := range catalogue.Fields() {
		paths[field.Check] = append(paths[field.Check], field.Path)
	}
	for i, r := range v.matrix.rows {
		section := &sections[2]
		if v.matrix.isHeadline(r) {
			section = &sections[0]
		} else if r.worst() > passed {
			section = &sections[1]
		}
		shown := pageRow{Index: i, Check: r.check, Fields: strings.Join(paths[r.check.ID], " ")}
		for _, c := range r.cells {
			shown.Cells = append(shown.Cells, looks[c.status])
		}
		section.Rows = append(section.Rows, shown)
	}
	return slices.DeleteFunc(sections, func(s pageSection) bool { return len(s.Rows) == 0 })
}

// subject tells what was tested, and with what.
func subject(r *result.Report) facts {
	var out facts
	out.prose("tool", toolName(r)+" ("+r.Tool.Type+")")
	out.prose("k8s.io/api", r.Tool.Library)
	out.prose("controller-runtime", r.Tool.ControllerRuntime)
	for _, artifact := range r.Tool.Artifacts {
		out.verbatim(display.Line(artifact.Kind), artifact.Name, cmp.Or(artifact.Digest, "not pinned to a digest"), Covers(artifact))
	}
	out.verbatim("profile", r.Profile.Source, r.Profile.Digest)
	out.prose("kinds", strings.Join(r.Profile.Kinds, ", "))
	out.verbatim("kubeskew", r.Suite.Version, r.Suite.Digest)
	out.verbatim("catalogue", r.Suite.CatalogueVersion, r.Suite.CatalogueDigest)
	out.prose("run", fmt.Sprintf("%s, %.0f s; timeout %s, settle %s, watch %s",
		r.Started.UTC().Format(time.RFC3339), r.Seconds, r.Options.Timeout, r.Options.Settle, r.Options.WatchTime()))
	return out
}
