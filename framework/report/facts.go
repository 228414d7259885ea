package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/record/plant"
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
	maxQuoteLength  = 600
	maxDiffLines    = 10
	maxLogLines     = 12
	maxRequestLines = 6
)

// facts tells all about the finding. Files are named as under folder.
func (f *finding) facts(folder string) facts {
	return slices.Concat(f.extent(), f.whichExample(), f.explanation(folder))
}

// whichExample names the result from which the explanation comes, if the finding has several.
func (f *finding) whichExample() (out facts) {
	if example := f.example(); len(f.results) > 1 && example.Damaged() && example.Kind != "" {
		out.prose("example", example.Check+" on "+strings.Join(strings.Fields(example.K8s+" "+example.Kind+" "+example.Variant+" "+example.Case+" "+string(example.Situation)), ", "))
	}
	return out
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

// extent tells where the finding shows. Like the title, it keeps the warnings apart from the failures.
func (f *finding) extent() facts {
	var out facts
	worst := f.worstPart()
	out.prose("versions", describeTargets(f.report, worst.clusters.items))
	out.prose("kinds", strings.Join(worst.kinds(), ", "))
	out = append(out, f.scenarios()...)
	out.prose("checks", strings.Join(display.FirstOf(worst.checks(), maxChecksNamed), ", "))
	out.prose("fields", worst.fieldsBeyondTitle(maxFieldsNamed))
	out.verbatim("paths", display.FirstOf(worst.paths(), maxFieldsNamed)...)
	out.prose("also warns", f.warningsBeside(), strings.Join(display.FirstOf(f.fieldsThatOnlyWarn(), maxFieldsNamed), ", "))
	return out
}

// warningsBeside tells of the warnings in a finding that fails.
func (f *finding) warningsBeside() string {
	warnings := f.withStatus(warned)
	if f.status == warned || len(warnings.results) == 0 {
		return ""
	}
	text := "on " + describeTargets(f.report, warnings.clusters.items)
	if warnings.example().Gated {
		text += ", for fields behind a feature gate"
	}
	return text
}

func (f *finding) versions() []string {
	var versions set[string]
	for _, target := range f.clusters.items {
		versions.add(target.K8s)
	}
	return versions.items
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

func (f *finding) variants() []string {
	return f.distinct(func(r *result.Result) string { return r.Variant })
}

func (f *finding) cases() []string {
	return f.distinct(func(r *result.Result) string { return r.Case })
}

func (f *finding) scenarios() facts {
	var out facts
	out.prose("variants", strings.Join(f.variants(), ", "))
	out.prose("cases", strings.Join(f.cases(), ", "))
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

// explanation tells what happened to the first result, and what to do about it.
func (f *finding) explanation(folder string) facts {
	var out facts
	if f.status == passed || f.status == notApplicable {
		f.addMessages(&out)
		return out
	}
	example := f.example()
	evidence, cluster := diagnosisOf(example), clusterOf(f.report, example.Target())
	out.verbatim("diff", display.FirstOf(evidence.Diff, maxDiffLines)...)
	f.addMessages(&out)
	out.verbatim("request", evidence.Request, inFolder(folder, evidence.RequestFile))
	out.prose("cause", f.why())
	out.prose("library", f.library())
	out.prose("fix", splitLines(f.remedy)...)
	out.prose("next step", f.nextSteps()...)
	out.verbatim("manifest", inFolder(folder, evidence.Manifest))
	if f.showsToolActivity() {
		f.addToolActivity(&out)
		out.verbatim("logs", inFolder(folder, cluster.Dir))
	}
	out.verbatim("rerun", f.rerun())
	return out
}

// diagnosisOf is empty for a result that has none.
func diagnosisOf(r *result.Result) *result.Diagnosis { return cmp.Or(r.Diagnosis, &result.Diagnosis{}) }

// inFolder is empty if there is no file.
func inFolder(folder, file string) string {
	if file == "" {
		return ""
	}
	return filepath.Join(folder, file)
}

var likelyCauses = map[result.Party]string{
	result.ByTool:     "Most likely the tool.",
	result.ByProfile:  "Most likely the profile.",
	result.ByCluster:  "Most likely the cluster or this machine, and not the tool.",
	result.ByKubeskew: "kubeskew did not get to the end, which says nothing of the tool.",
}

// why tells the mechanism of damage, or where to look for the cause of what is inconclusive.
func (f *finding) why() string {
	if !f.explained() {
		return cmp.Or(likelyCauses[f.whose], string(f.whose))
	}
	return strings.TrimSpace(diagnosis.MechanismNamed(f.mechanism).Meaning + " (" + f.mechanism + ")")
}

func (f *finding) nextSteps() []string {
	return display.FirstOf(f.distinct(func(r *result.Result) string { return r.NextStep }), maxMessages)
}

func (f *finding) showsToolActivity() bool {
	return f.status == inconclusive || slices.Contains(f.reasons(), result.Crashed)
}

// aboutFutureField explains the findings on a later Kubernetes.
const aboutFutureField = "kubeskew put a made-up field, " + plant.Name + ", into what the tool read, to stand for the next new one."

func (f *finding) addMessages(out *facts) {
	if f.future {
		out.prose("how tested", aboutFutureField)
	}
	errors := f.clusterErrors()
	for _, text := range errors.prefixed(f.report) {
		out.prose("error", messageLines(text)...)
	}

	for _, message := range f.messages() {
		if !errors.lines.has[message] {
			out.prose("message", messageLines(message)...)
		}
	}
}

// clusterErrors say why the finding's clusters did not run to their end.
func (f *finding) clusterErrors() (errors linesByTarget) {
	if f.status == inconclusive {
		for _, target := range f.clusters.items {
			errors.add(target, clusterOf(f.report, target).Error)
		}
	}
	return errors
}

// messages gives the example's message, and the first line of one message for each other reason.
// It adds further ones that quote the server or the tool, if they differ.
func (f *finding) messages() []string {
	if len(f.results) == 0 {
		return nil
	}
	messages := []string{shortMessage(f.results[0])}
	var checks, gists set[string]
	var reasons set[result.Reason]
	for i, r := range f.results {
		start, _, _ := strings.Cut(r.Message, "\n")
		gist := start[strings.LastIndex(start, ": ")+1:]
		isQuote := r.Reason == result.Rejected || r.Reason == result.Blocked || r.Reason == result.NotStored
		differs := isQuote && len(messages) < maxMessages && !checks.has[r.Check] && !hasImmutablePod(r.Kind)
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

// shortMessage cuts a refusal, in which a server may list an error for every field of every container.
func shortMessage(r *result.Result) string {
	if r.Reason != result.Rejected && r.Reason != result.Blocked {
		return r.Message
	}
	lines := splitLines(r.Message)
	for i, line := range lines {
		lines[i] = clipMiddle(line, maxQuoteLength)
	}
	return strings.Join(lines, "\n")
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

func (f *finding) addToolActivity(out *facts) {
	log, requests := f.toolActivity()
	if !f.quotesLog(f.example()) {
		var lines []string
		for _, line := range lastOf(log, maxLogLines) {
			lines = append(lines, "| "+shortLogLine(line))
		}
		out.verbatim("tool log", lines...)
	}
	out.verbatim("requests", lastOf(requests, maxRequestLines)...)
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
