package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// How much of a finding the terminal shows without --verbose.
const (
	briefDiffLines    = 2
	briefFields       = 3
	briefMessageLines = 6
	briefRequests     = 3
	briefTextLength   = 300
)

// briefFacts is what the reader needs for their next step: the diff, the cause, the fix and the command to rerun.
func (f *finding) briefFacts(folder string) facts {
	var out facts
	switch {
	case f.status == known:
		return nil
	case f.sameCauseAs != nil:
		out.prose("cause", "The same as above ("+f.mechanism+"), and so is the fix.")
		return out
	case f.status == inconclusive:
		return f.briefGap(folder)
	}
	example := f.example()
	evidence := diagnosisOf(example)
	out.verbatim("diff", briefDiff(evidence.Diff)...)
	if !f.future || example.Reason != result.Lost {
		f.addBriefMessage(&out, f.mostTelling())
	}
	if f.future {
		out.prose("how tested", aboutFutureField)
	}
	out = append(out, f.briefExtent()...)
	if !f.explained() {
		out.verbatim("request", evidence.Request)
	}
	out.prose("cause", f.why(), f.library())
	out.prose("fix", splitLines(f.remedy)...)
	if example.Reason == result.Crashed {
		out.verbatim("log", inFolder(folder, logOf(f.report, example)))
	}
	out.verbatim("rerun", f.rerun())
	return out
}

// briefDiff does not count what it leaves out, since a report has only the start of a long diff.
func briefDiff(lines []string) []string {
	if len(lines) <= briefDiffLines+1 {
		return lines
	}
	return append(lines[:briefDiffLines:briefDiffLines], "[...]")
}

// briefExtent tells what the title has no room for.
func (f *finding) briefExtent() facts {
	var out facts
	worst := f.worstPart()
	out.prose("fields", worst.fieldsBeyondTitle(briefFields))
	if hasSeveralSettings(f.report) {
		out.prose("versions", describeTargets(f.report, worst.clusters.items))
	}
	out.prose("also warns", f.warningsBeside())
	out.prose("variants", strings.Join(worst.variants(), ", "))
	if situation := f.example().Situation; situation != result.Created {
		out.prose("when", situationWords[situation].happened)
	}
	return out
}

func hasSeveralSettings(r *result.Report) bool {
	return slices.ContainsFunc(r.Clusters, func(c result.Cluster) bool { return setting(c.Target()) != setting(r.Clusters[0].Target()) })
}

// mostTelling is the first result in which a server says which field it misses, or else the example.
func (f *finding) mostTelling() *result.Result {
	for _, r := range f.worstPart().results {
		if r.Reason == result.Rejected && !hasImmutablePod(r.Kind) {
			return r
		}
	}
	return f.example()
}

// furtherErrors finds the rest of a server's list of invalid fields, which mostly repeats the first for other containers.
var furtherErrors = regexp.MustCompile(`( is invalid: \[.*?), (spec|metadata|status)\.\S+: .*`)

// addBriefMessage keeps only the last error of a log that the message quotes.
func (f *finding) addBriefMessage(out *facts, r *result.Result) {
	lines := splitLines(r.Message)
	if len(lines) == 0 {
		return
	}
	first, rest := clipMiddle(furtherErrors.ReplaceAllString(lines[0], "$1, ...]"), briefTextLength), lines[1:]
	if f.quotesLog(r) {
		out.prose("message", first)
		out.prose("its log", lastError(rest))
		return
	}
	out.prose("message", append([]string{first}, endsOf(rest, briefMessageLines/2)...)...)
}

// briefGap tells why there is no answer, and where to look.
func (f *finding) briefGap(folder string) facts {
	var out facts
	example := f.example()
	if len(f.clusters.items) < len(f.report.Clusters) {
		out.prose("versions", describeTargets(f.report, f.clusters.items))
	}
	if f.report.Counts().Pass > 0 {
		out.prose("kinds", strings.Join(f.kinds(), ", "))
		out.prose("variants", strings.Join(f.variants(), ", "))
		out.prose("cases", strings.Join(f.cases(), ", "))
		out.prose("checks", strings.Join(display.FirstOf(f.checks(), briefFields), ", "))
	}
	errors := f.clusterErrors()
	for _, text := range display.FirstOf(errors.prefixed(f.report), maxMessages) {
		out.prose("error", messageLines(text)...)
	}
	if clusterOf(f.report, example.Target()).Error == "" {
		f.addBriefMessage(&out, example)
	}
	logMayTell := f.whose == result.ByTool || f.whose == result.ByProfile
	if logMayTell && !f.quotesLog(example) {
		log, requests := f.toolActivity()
		out.prose("its log", lastError(log))
		out.verbatim("requests", lastOf(requests, briefRequests)...)
	}
	out.prose("cause", f.why())
	out.prose("next step", f.nextSteps()...)
	out.verbatim("log", inFolder(folder, logOf(f.report, example)))
	out.verbatim("rerun", f.rerun())
	return out
}

// briefCoverage has what a reader could otherwise take for tested.
func briefCoverage(r *result.Report, levels []result.Conformance) facts {
	var out facts
	if len(versionsClaimedAndAbsent(r)) > 0 {
		out.prose("claimed", claimed(r))
	}
	ran := thoseThatRan(levels)
	lines := notTried(r, ran, maxBriefLines)
	if leftOut := len(r.Options.FixturesLeftOut); leftOut > 0 {
		lines = append(lines, fmt.Sprintf("%d of the files and objects in --fixtures", leftOut))
	}
	if slices.ContainsFunc(ran, func(c result.Conformance) bool { return c.Tested > 0 && len(c.Cluster.Unexercised) > 0 }) {
		lines = append(lines, "some writes that the tool's own RBAC or webhook rules allow")
	}
	out.prose("not tried", append(lines, listing("what is left out by ", narrowingFlags(r, ran)))...)
	return out
}

// narrowingFlags names what leftOutByFlags explains.
func narrowingFlags(r *result.Report, ran []result.Conformance) (flags []string) {
	if r.Options.Checks != "" {
		flags = append(flags, "--checks")
	}
	if len(r.Options.Kinds) > 0 {
		flags = append(flags, "--kinds")
	}
	if watchedBriefly(r, ran) {
		flags = append(flags, "--watch "+r.Options.WatchTime().String())
	}
	if r.Options.SettledBriefly() {
		flags = append(flags, "--settle "+r.Options.Settle)
	}
	return flags
}
