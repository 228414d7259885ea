package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A fact is one labelled part of a finding. Its lines are printable.
type fact struct {
	Label string
	Lines []string
	// Verbatim lines must not be wrapped.
	Verbatim bool
}

type facts []fact

func (f *facts) prose(label string, lines ...string)    { f.add(label, lines, false) }
func (f *facts) verbatim(label string, lines ...string) { f.add(label, lines, true) }

func (f *facts) add(label string, lines []string, verbatim bool) {
	var safe []string
	for _, line := range lines {
		if line != "" {
			safe = append(safe, display.Line(line))
		}
	}
	if len(safe) > 0 {
		*f = append(*f, fact{label, safe, verbatim})
	}
}

// How much of a finding is shown. report.json has all of it.
const (
	maxChecksNamed  = 6
	maxFieldsNamed  = 8
	maxMessages     = 3
	maxMessageLines = 12
	maxDiffLines    = 10
	maxLogLines     = 12
	maxRequestLines = 6
)

// facts tells all about the finding. Files are named as under folder.
func (f *finding) facts(folder string) facts {
	out, example := f.extent(), f.example()
	if f.echoesFailure {
		out.prose("message", "the same fault as the failure above")
		out.prose("mechanism", f.mechanism)
		out.verbatim("rerun", f.rerun())
		return out
	}
	if len(f.results) > 1 && example.Damaged() && example.Kind != "" {
		out.prose("example", example.Check+" on "+strings.Join(strings.Fields(example.K8s+" "+example.Kind+" "+example.Variant+" "+example.Case+" "+string(example.Situation)), ", "))
	}
	return append(out, f.explanation(folder)...)
}

func (f *finding) example() *result.Result {
	if len(f.results) > 0 {
		return f.results[0]
	}
	target := f.clusters.items[0]
	return &result.Result{Identity: result.Identity{K8s: target.K8s, Backend: target.Backend, Gates: target.Gates}}
}

func (f *finding) rerun() string {
	example := f.example()
	cluster := clusterOf(f.report, example.Target())
	if f.status == inconclusive && cluster.Error != "" {
		return rerunCommand(f.report, cluster, &result.Result{})
	}
	return rerunCommand(f.report, cluster, example)
}

// extent tells where the finding shows.
func (f *finding) extent() facts {
	var out facts
	out.prose("versions", describeTargets(f.report, f.clusters.items))
	out.prose("kinds", strings.Join(f.kinds(), ", "))
	out = append(out, f.scenarios()...)
	out.prose("checks", strings.Join(display.FirstOf(f.checks(), maxChecksNamed), ", "))
	out.verbatim("fields", display.FirstOf(f.fields(), maxFieldsNamed)...)
	return out
}

func (f *finding) distinct(of func(*result.Result) string) []string {
	var values set[string]
	for _, r := range f.results {
		values.add(of(r))
	}
	return values.items
}

func (f *finding) checks() []string {
	return f.distinct(func(r *result.Result) string { return r.Check })
}

func (f *finding) kinds() []string {
	return slices.Sorted(slices.Values(f.distinct(func(r *result.Result) string { return display.Line(r.Kind) })))
}

func (f *finding) scenarios() facts {
	var out facts
	out.prose("variants", strings.Join(f.distinct(func(r *result.Result) string { return r.Variant }), ", "))
	out.prose("cases", strings.Join(f.distinct(func(r *result.Result) string { return r.Case }), ", "))
	out.prose("situations", display.FirstOf(f.distinct(describeSituation), len(situationWords))...)
	return out
}

// describeTargets names versions, with back end and gates if the report has more than one of those.
func describeTargets(r *result.Report, targets []result.Target) string {
	var settings set[string]
	for _, cluster := range r.Clusters {
		settings.add(setting(cluster.Target()))
	}
	versions := map[string][]string{}
	for _, target := range targets {
		settings.add(setting(target))
		versions[setting(target)] = append(versions[setting(target)], target.K8s)
	}
	var parts []string
	for _, name := range settings.items {
		if len(settings.items) == 1 {
			return VersionRanges(versions[name])
		}
		if len(versions[name]) > 0 {
			parts = append(parts, VersionRanges(versions[name])+" ("+name+")")
		}
	}
	return strings.Join(parts, "; ")
}

// fields lists the paths as a profile writes them, so that a field is listed once for all kinds.
func (f *finding) fields() []string {
	var fields set[string]
	for _, r := range f.results {
		for _, path := range r.Paths {
			fields.add(result.PodRelative(r.Kind, path))
		}
	}
	return fields.items
}

// explanation tells what happened to the first result, and what to do about it.
func (f *finding) explanation(folder string) facts {
	example := f.example()
	diagnosis := example.Diagnosis
	if diagnosis == nil {
		diagnosis = &result.Diagnosis{}
	}
	cluster := clusterOf(f.report, example.Target())
	inFolder := func(file string) string {
		if file == "" {
			return ""
		}
		return filepath.Join(folder, file)
	}

	var out facts
	f.addMessages(&out)
	if f.status == passed || f.status == notApplicable {
		return out
	}
	out.verbatim("diff", display.FirstOf(diagnosis.Diff, maxDiffLines)...)
	out.verbatim("request", diagnosis.Request, inFolder(diagnosis.RequestFile))
	out.prose("mechanism", f.mechanism)
	out.prose("library", f.library())
	out.prose("remedy", splitLines(cmp.Or(f.remedy, diagnosis.Remedy))...)
	out.prose("whose doing", string(f.whose))
	out.prose("next step", display.FirstOf(f.distinct(func(r *result.Result) string { return r.NextStep }), maxMessages)...)
	out.verbatim("manifest", inFolder(diagnosis.Manifest))
	if f.status == inconclusive || slices.Contains(f.reasons(), result.Crashed) {
		f.addToolActivity(&out, cluster)
		out.verbatim("logs", inFolder(cluster.Dir))
	}
	out.verbatim("rerun", f.rerun())
	return out
}

func (f *finding) addMessages(out *facts) {
	var errors linesByTarget
	if f.status == inconclusive {
		for _, target := range f.clusters.items {
			errors.add(target, clusterOf(f.report, target).Error)
		}
	}
	for _, text := range errors.prefixed(f.report) {
		out.prose("error", messageLines(text)...)
	}

	for _, message := range f.messages() {
		if !errors.lines.has[message] {
			out.prose("message", messageLines(message)...)
		}
	}
}

// messages gives the example's message, and the first line of one message for each other reason.
// It adds further ones that quote the server or the tool, if they differ.
func (f *finding) messages() []string {
	if len(f.results) == 0 {
		return nil
	}
	messages := []string{f.results[0].Message}
	var checks, gists set[string]
	var reasons set[result.Reason]
	for i, r := range f.results {
		start, _, _ := strings.Cut(r.Message, "\n")
		gist := start[strings.LastIndex(start, ": ")+1:]
		quoted := r.Reason == result.Rejected || r.Reason == result.Blocked || r.Reason == result.NotStored
		differs := quoted && len(messages) < maxMessages && !checks.has[r.Check] && !hasImmutablePod(r.Kind)
		if i > 0 && !gists.has[gist] && (differs || !reasons.has[r.Reason]) {
			if r.Damaged() && r.Check != f.results[0].Check {
				start = "in " + r.Check + ": " + start
			}
			messages = append(messages, display.Clip(start, 300))
		}
		checks.add(r.Check)
		gists.add(gist)
		reasons.add(r.Reason)
	}
	return messages
}

func messageLines(message string) []string {
	lines := endsOf(splitLines(message), maxMessageLines/2)
	for i, line := range lines {
		// The server quotes whole Go structs, indented by tabs.
		if i > 0 && strings.Contains(line, "\t") {
			lines[i] = display.Clip(line, 80)
		}
	}
	return lines
}

// addToolActivity shows the example's cluster, or else the first that has something to show.
func (f *finding) addToolActivity(out *facts, cluster result.Cluster) {
	for _, target := range f.clusters.items {
		if cluster.ToolLog == "" && len(cluster.LastRequests) == 0 {
			cluster = clusterOf(f.report, target)
		}
	}
	var log []string
	for _, line := range lastOf(splitLines(cluster.ToolLog), maxLogLines) {
		log = append(log, "| "+display.Clip(line, 300))
	}
	out.verbatim("tool log", log...)
	out.verbatim("requests", lastOf(cluster.LastRequests, maxRequestLines)...)
}

func (f *finding) library() string {
	needed := ""
	for _, r := range f.results {
		if r.Diagnosis != nil && result.CompareVersions(r.Diagnosis.NeedsLibrary, needed) > 0 {
			needed = r.Diagnosis.NeedsLibrary
		}
	}
	built := f.report.Tool.Library
	knows, _ := buildinfo.APIMinor(built)
	switch {
	case needed == "":
		return ""
	case built == "":
		return fmt.Sprintf("k8s.io/api %s is the first that knows all these fields", needed)
	case knows >= result.Minor(needed):
		return fmt.Sprintf("built with k8s.io/api %s, which knows these fields (since %s)", built, needed)
	}
	return fmt.Sprintf("built with k8s.io/api %s; %s is the first that knows all these fields", built, needed)
}

func clusterOf(r *result.Report, target result.Target) result.Cluster {
	for _, cluster := range r.Clusters {
		if cluster.Target() == target {
			return cluster
		}
	}
	return result.Cluster{K8s: target.K8s, Backend: target.Backend, Gates: target.Gates}
}
