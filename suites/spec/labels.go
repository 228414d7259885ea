package spec

import (
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Required marks a spec that conformance needs on every version.
var Required = ginkgo.Label("from:" + plan.Minor(clusters.OldestMinor))

const (
	// leftOut marks the specs that --checks, or the command, leaves out.
	leftOut = "left-out"
	// routine marks a check that has no row of its own in a report while it passes.
	routine   = "routine"
	separator = ": "
)

// Title puts the family before a check's title.
func Title(family plan.Family, title string) string {
	return strings.Join(strings.Fields(family.Kind+" "+family.Variant+" "+family.Case()), " ") + separator + title
}

// Labels make a spec one result of a report. A label filter can use them all:
// the suite, the check's ID, and kind:, variant: and case: with their values.
func Labels(checkID string, family plan.Family) ginkgo.Labels {
	labels := ginkgo.Labels{result.SuiteOf(checkID), checkID, "check:" + checkID}
	labels = append(labels, keyed("kind", family.Kind, "variant", family.Variant, "case", family.Case())...)
	if !Plan().Checks.Selects(checkID) || !isForThisCommand(checkID) {
		labels = append(labels, leftOut)
	}
	return labels
}

// isForThisCommand keeps the upgrade suite to compare-builds, and the others from it.
func isForThisCommand(checkID string) bool {
	return (result.SuiteOf(checkID) == result.UpgradeSuite) == (Plan().Predecessor != nil)
}

// FieldLabels are the Labels of a check from fixtures/checks, with the versions on which conformance needs it.
func FieldLabels(check *fixtures.Check, family plan.Family) ginkgo.Labels {
	labels := append(Labels(check.ID, family), keyed("from", plan.Minor(check.Since), "until", plan.Minor(check.Until))...)
	if check.IsControl() {
		labels = append(labels, Required...)
	}
	if !check.Headline && !plan.IsOwn(check.ID) {
		return append(labels, routine)
	}
	return labels
}

func keyed(keysAndValues ...string) (labels ginkgo.Labels) {
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" {
			labels = append(labels, pair[0]+":"+pair[1])
		}
	}
	return labels
}

// describe reads a spec's labels back.
func describe(report ginkgo.SpecReport) (result.Check, result.Identity) {
	labels, values := report.Labels(), map[string]string{}
	for _, label := range labels {
		key, value, _ := strings.Cut(label, ":")
		values[key] = value
	}
	check := result.Check{ID: values["check"], Title: report.LeafNodeText, Headline: !slices.Contains(labels, routine), RequiredFrom: values["from"], RequiredUntil: values["until"]}
	if before, title, found := strings.Cut(check.Title, separator); found && values["kind"] != "" && strings.HasPrefix(before, values["kind"]) {
		check.Title = title
	}
	return check, result.Identity{Check: check.ID, Kind: values["kind"], Variant: values["variant"], Case: values["case"]}
}
