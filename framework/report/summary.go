package report

import (
	"fmt"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A view is a report as every format tells it.
type view struct {
	*result.Report
	matrix   matrix
	findings []*finding
	levels   []result.Conformance
	counts   result.Counts
	coverage facts
	// accepted tells how the entries of the baseline stand.
	accepted facts
	// evidenceIn is the folder with the files of findings, if there is one.
	evidenceIn string
	// linkPrefix leads from the page to that folder, if the page is saved elsewhere.
	linkPrefix string
}

func newView(r *result.Report) *view {
	levels := r.Conformance()
	return &view{
		Report:     r,
		matrix:     newMatrix(r),
		findings:   findingsOf(r),
		levels:     levels,
		counts:     r.Counts(),
		coverage:   coverage(r, levels, maxCoverageLines),
		accepted:   baselineFacts(r, maxChecksNamed),
		evidenceIn: r.Folder,
	}
}

func toolName(r *result.Report) string {
	return display.Line(display.Clip(strings.TrimSpace(r.Tool.Name+" "+r.Tool.Version), 100))
}

func (v *view) verdictLabel() string { return statusOfOutcome(v.Verdict).label() }

// versionsWith names the versions that have a finding of one status.
func (v *view) versionsWith(s status) string {
	var versions []string
	for _, f := range v.findings {
		if f.status == s {
			versions = append(versions, f.worstPart().versions()...)
		}
	}
	return display.Line(VersionRanges(versions))
}

// testedVersions leaves out those to which no check applied.
func (v *view) testedVersions() string {
	var versions set[string]
	for i := range v.Results {
		if v.Results[i].Outcome != result.NotApplicable {
			versions.add(v.Results[i].K8s)
		}
	}
	return display.Line(VersionRanges(versions.items))
}

// predicate is the verdict as a sentence that follows the tool's name, such as "passed on Kubernetes 1.30."
func (v *view) predicate() string {
	switch {
	case v.Verdict == result.Fail:
		var checks set[string]
		for _, f := range v.findings {
			for _, check := range f.worstPart().checks() {
				if f.status == failed {
					checks.add(check)
				}
			}
		}
		return fmt.Sprintf("failed %s on Kubernetes %s.", count(len(checks.items), "check"), v.versionsWith(failed))
	case v.Verdict == result.Pass && v.counts.Known > 0:
		return fmt.Sprintf("has no new failure on Kubernetes %s, but those in the baseline remain.", v.testedVersions())
	case v.Verdict == result.Pass && v.counts.Warn > 0:
		return fmt.Sprintf("passed on Kubernetes %s, with warnings.", v.testedVersions())
	case v.Verdict == result.Pass:
		return fmt.Sprintf("passed on Kubernetes %s.", v.testedVersions())
	case v.versionsWith(inconclusive) != "":
		return fmt.Sprintf("could not be judged on Kubernetes %s.", v.versionsWith(inconclusive))
	}
	return "could not be judged: no check passed."
}

func (v *view) tally() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(v.counts.Pass, "passed")
	add(v.counts.Fail, "failed")
	add(v.counts.Known, "failed as in the baseline")
	add(v.counts.Warn, "warned")
	add(v.counts.Inconclusive, "inconclusive")
	add(v.counts.NotApplicable, "not applicable")
	if len(parts) == 0 {
		return "No results."
	}
	return count(len(v.Results), "result") + ": " + strings.Join(parts, ", ") + "."
}

// Bounds on each list of notes and exclusions, where space is short and where it is not.
const (
	maxBriefLines    = 5
	maxCoverageLines = 12
	maxListedLines   = 1000
)

// exclusions tells what the profile excuses, with at most most lines for each.
func exclusions(r *result.Report, most int) facts {
	var unsupported []string
	for _, u := range r.Profile.Unsupported {
		unsupported = append(unsupported, u.What+": "+u.Reason)
	}
	var out facts
	out.verbatim("owns", display.FirstOf(r.Profile.Owns, most)...)
	out.prose("unsupported", display.FirstOf(unsupported, most)...)
	return out
}

func exclusionsAndNotes(r *result.Report, most int) facts {
	var oneLine, withLines set[string]
	for _, cluster := range r.Clusters {
		for _, note := range cluster.Notes {
			if len(splitLines(note)) > 1 {
				withLines.add(note)
			} else {
				oneLine.add(note)
			}
		}
	}
	// What follows a note's first line is to be pasted, so it is neither wrapped nor cut.
	var notes facts
	for _, note := range display.FirstOf(withLines.items, most) {
		lines := splitLines(note)
		notes.prose("", lines[0])
		notes.verbatim("", lines[1:]...)
	}
	notes.prose("", display.FirstOf(oneLine.items, most)...)
	if len(notes) > 0 {
		notes[0].Label = "notes"
	}
	return append(exclusions(r, most), notes...)
}
