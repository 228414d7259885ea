package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

const vendorsWord = "never seen to run, and part of the tool only on the vendor's word"

// beyondTheAuditLog is what only a proxy in front of the tool can do or see.
const beyondTheAuditLog = "what needs the tool outside the cluster (--local): a forced conflict, the future checks, and unknown fields in a whole object that it sends"

// coverage tells what was not tried on some clusters, and where the tool
// wrote, with at most most lines for each. What clusters share is said once.
func coverage(r *result.Report, levels []result.Conformance, most int) facts {
	ran := thoseThatRan(levels)
	var unseen, wrote, watched linesByTarget
	for _, c := range ran {
		target := c.Cluster.Target()
		watched.add(target, describeWatch(r, c.Cluster))
		for _, phrase := range c.Cluster.Unexercised {
			unseen.add(target, phrase)
		}
		wrote.add(target, whereTheToolWrote(c.Cluster.Situations))
	}

	var out facts
	out.prose("claimed", claimed(r))
	out.prose("not tried", slices.Concat(notTried(r, ran, most), notTriedInDetail(r, ran, most), leftOutByFlags(r, ran, most))...)
	if phrases := display.FirstOf(unseen.describe(r, len(ran)), most); len(phrases) > 0 {
		out.prose("never seen", append([]string{"though the tool's own RBAC or webhook rules allow it:"}, phrases...)...)
	}
	out.prose("situations", display.FirstOf(wrote.describe(r, len(ran)), most)...)
	out.prose("watch", display.FirstOf(watched.describe(r, len(ran)), most)...)
	if files := display.FirstOf(onVendorsWord(r), most); len(files) > 0 {
		out.prose("unverified", strings.Join(files, ", ")+": "+vendorsWord)
	}
	return out
}

// notTried has the gaps that every reader should see, with or without --verbose.
func notTried(r *result.Report, ran []result.Conformance, most int) []string {
	var untried linesByTarget
	undecided := kindsWhere(r, func(one *result.Result) bool { return one.Outcome == result.Inconclusive })
	for _, c := range ran {
		target := c.Cluster.Target()
		// A kind without an answer has a finding, and a webhook is never called for one outside its rules.
		kinds := slices.DeleteFunc(kindsLeftOut(r, c), func(kind string) bool {
			return slices.Contains(undecided[target], kind) || slices.Contains(r.Profile.KindsOutsideRules, kind)
		})
		untried.add(target, describeReadInVain(c.Cluster.ReadInVain))
		for _, name := range c.Cluster.UntriedContainers {
			untried.add(target, fmt.Sprintf("the tool's own container: if users can set it, add `mainContainer: %q` to the profile", name))
		}
		untried.add(target, listing("kinds: ", kinds))
		untried.add(target, listing("webhook operations: ", r.Profile.OperationsLeftOut))
		untried.add(target, listing("new fields that the profile owns or declines: ", c.NewFieldsLeftOut))
		untried.add(target, listing("new fields in kinds that the tool updated whole, as those objects never held one: ", c.Cluster.UntriedUpdates))
		untried.add(target, listing("fields that are newer than this kubeskew: ", c.Cluster.UncheckedFields))
		if c.Cluster.Installed {
			untried.add(target, beyondTheAuditLog)
		}
	}
	return display.FirstOf(untried.describe(r, len(ran)), most)
}

// notTriedInDetail has what follows from the tool or the cluster, so that a reader can do little about it.
func notTriedInDetail(r *result.Report, ran []result.Conformance, most int) []string {
	var untried linesByTarget
	statusManaged := kindsWhere(r, func(one *result.Result) bool { return one.Reason == result.StatusManaged })
	leftAlone := kindsWhere(r, func(one *result.Result) bool { return one.Reason == result.LeftAlone })
	for _, c := range ran {
		target := c.Cluster.Target()
		untried.add(target, describeUntried(r.SituationsLeftOut(c.Cluster)))
		if len(statusManaged[target]) > 0 {
			untried.add(target, "status, which the cluster's own controllers write")
		}
		untried.add(target, listing("status, because the tool ignores objects that exist already: ", leftAlone[target]))
	}
	lines := append(display.FirstOf(untried.describe(r, len(ran)), most),
		listing("checks whose fields the profile does not put into the resource: ", leftOutEverywhere(r, result.NotTaken)),
		listing("checks whose objects the tool denies or skips on purpose: ", leftOutEverywhere(r, result.Policy)),
	)
	return append(lines, untriedOnOperator(r)...)
}

func leftOutByFlags(r *result.Report, ran []result.Conformance, most int) (lines []string) {
	for _, line := range display.FirstOf(r.Options.FixturesLeftOut, most) {
		lines = append(lines, "of --fixtures, "+line)
	}
	if r.Options.Checks != "" {
		lines = append(lines, "checks outside "+r.Options.Checks)
	}
	lines = append(lines, listing("the profile's other kinds, as --kinds was ", r.Options.Kinds))
	if watchedBriefly(r, ran) {
		lines = append(lines, fmt.Sprintf("late writes: --watch was %s, and the default is %s", r.Options.WatchTime(), result.DefaultWatch))
	}
	if r.Options.SettledBriefly() {
		lines = append(lines, fmt.Sprintf("late writes: --settle was %s, and the default is %s", r.Options.Settle, result.DefaultSettle))
	}
	return lines
}

func watchedBriefly(r *result.Report, ran []result.Conformance) bool {
	return slices.ContainsFunc(ran, func(c result.Conformance) bool { return r.WatchedBriefly(c.Cluster) })
}

// kindsWhere lists, for each cluster, the kinds that have a certain result.
func kindsWhere(r *result.Report, matches func(*result.Result) bool) map[result.Target][]string {
	kinds := map[result.Target][]string{}
	for i := range r.Results {
		if one := &r.Results[i]; matches(one) && !slices.Contains(kinds[one.Target()], one.Kind) {
			kinds[one.Target()] = append(kinds[one.Target()], one.Kind)
		}
	}
	return kinds
}

func describeReadInVain(kinds []string) string {
	if len(kinds) == 0 {
		return ""
	}
	return "rollouts: add `controllers: true` to the profile. The tool reads " + strings.Join(kinds, "s and ") + "s, and there were none"
}

// claimed tells the versions that the profile claims, and those of them that the run did not ask for.
func claimed(r *result.Report) string {
	if len(r.Profile.K8s) == 0 {
		return ""
	}
	text := "Kubernetes " + VersionRanges(r.Profile.K8s) + ", by the profile"
	if absent := versionsClaimedAndAbsent(r); len(absent) > 0 {
		text += "; this report lacks " + VersionRanges(absent)
	}
	return text
}

func versionsClaimedAndAbsent(r *result.Report) []string {
	return slices.DeleteFunc(slices.Clone(r.Profile.K8s), func(minor string) bool {
		return slices.ContainsFunc(r.Clusters, func(c result.Cluster) bool { return c.Is(minor) })
	})
}

// describeWatch is empty for a run under rules that had no --watch.
func describeWatch(r *result.Report, cluster *result.Cluster) string {
	switch {
	case r.Options.Watch == "":
		return ""
	case cluster.WatchApplies:
		return fmt.Sprintf("the tool was observed for at least %s after it first acted", r.Options.WatchTime())
	case cluster.Error != "":
		return r.Options.WatchTime().String()
	}
	return fmt.Sprintf("%s, which does not apply to a tool that runs once or never calls the API server", r.Options.WatchTime())
}

func untriedOnOperator(r *result.Report) (lines []string) {
	if profile.Type(r.Tool.Type) != profile.Operator {
		return nil
	}
	isUpdate := func(one result.Result) bool { return one.Kind != "" && one.Case != "create" }
	if len(r.Results) > 0 && !slices.ContainsFunc(r.Results, isUpdate) {
		lines = append(lines, "an update of the resource")
	}
	return append(lines, "a status on the objects that the operator makes")
}

// leftOutEverywhere names, without their suite, the checks that gave no answer on any kind or variant, and gave this reason.
func leftOutEverywhere(r *result.Report, reason result.Reason) (names []string) {
	var left, tested set[string]
	for i := range r.Results {
		if one := &r.Results[i]; one.Reason == reason {
			left.add(one.Check)
		} else if one.Outcome != result.NotApplicable {
			tested.add(one.Check)
		}
	}
	for _, id := range left.items {
		if !tested.has[id] {
			names = append(names, strings.TrimPrefix(id, result.PreserveSuite+"."))
		}
	}
	return names
}

// thoseThatRan leaves out the clusters on which nothing was tested, unless that is all of them.
func thoseThatRan(levels []result.Conformance) []result.Conformance {
	if ran := slices.DeleteFunc(slices.Clone(levels), func(c result.Conformance) bool { return c.Tested == 0 }); len(ran) > 0 {
		return ran
	}
	return levels
}

// kindsLeftOut lists the kinds that the profile leaves out, and those that it lists but that gave no answer.
func kindsLeftOut(r *result.Report, c result.Conformance) []string {
	return slices.DeleteFunc(slices.Concat(r.Profile.KindsLeftOut, r.Profile.Kinds), func(kind string) bool { return slices.Contains(c.Kinds, kind) })
}

func onVendorsWord(r *result.Report) (names []string) {
	for _, artifact := range r.Tool.Artifacts {
		if artifact.VendorsWord {
			names = append(names, artifact.Name)
		}
	}
	return names
}

// Covers says what an artifact's digest vouches for, where that is not plain.
func Covers(artifact result.Artifact) string {
	if artifact.VendorsWord {
		return vendorsWord
	}
	return artifact.Covers
}

// listing is empty if there are no items.
func listing[T ~string](lead string, items []T) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(lead + string(item))
		lead = ", "
	}
	return text.String()
}

// plainWords is text that is no markup in any format.
var plainWords = regexp.MustCompile(`^[A-Za-z0-9 ]{1,40}$`)

// lastTwoNames finds preStop.sleep in a path whose wildcards are gone. It too is no markup.
var lastTwoNames = regexp.MustCompile(`([A-Za-z0-9]{1,60}\.)?[A-Za-z0-9]{1,60}$`)

const maxFieldsBesideLevel = 3

func shortNames(paths []string) []string {
	var names set[string]
	for _, path := range paths {
		names.add(cmp.Or(lastTwoNames.FindString(strings.ReplaceAll(path, "[*]", "")), "a new field"))
	}
	return names.items
}

// limits is coverage in a few words, to stand beside a level. It holds no untrusted text.
func limits(r *result.Report, levels ...result.Conformance) []string {
	var kinds, kindsOut, newFields set[string]
	var situations, situationsOut set[result.Situation]
	unexercised := false
	for _, c := range thoseThatRan(levels) {
		kinds.addAll(c.Kinds)
		kindsOut.addAll(kindsLeftOut(r, c))
		newFields.addAll(c.NewFieldsLeftOut)
		situations.addAll(r.SituationsThatApply(c.Cluster))
		situationsOut.addAll(r.SituationsLeftOut(c.Cluster))
		unexercised = unexercised || len(c.Cluster.Unexercised) > 0
	}
	everywhere := slices.DeleteFunc(kinds.items, func(kind string) bool { return kindsOut.has[kind] })

	var words []string
	if len(newFields.items) > 0 {
		words = append(words, strings.Join(display.FirstOf(shortNames(newFields.items), maxFieldsBesideLevel), ", ")+" owned or declined")
	}
	switch named := strings.Join(everywhere, " and "); {
	case len(kindsOut.items) == 0:
	case len(everywhere) <= 2 && plainWords.MatchString(named):
		words = append(words, "only "+named+" tested")
	default:
		words = append(words, fmt.Sprintf("%d of %d kinds", len(everywhere), len(everywhere)+len(kindsOut.items)))
	}
	if named := strings.Join(r.Profile.OperationsLeftOut, " or "); plainWords.MatchString(named) {
		words = append(words, named+" not tried")
	}
	if all, out := len(situations.items), len(situationsOut.items); out > 0 {
		words = append(words, fmt.Sprintf("%d of %d situations", all-out, all))
	}
	if watchedBriefly(r, thoseThatRan(levels)) {
		words = append(words, "watched for only "+r.Options.WatchTime().String())
	}
	if unexercised {
		words = append(words, "some access unexercised")
	}
	return words
}

// withLimits puts the limits in brackets after a level.
func withLimits(level string, limits []string) string {
	if len(limits) == 0 {
		return level
	}
	return level + " (" + strings.Join(limits, ", ") + ")"
}
