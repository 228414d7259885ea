package spec

import (
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// List gives each check that a plan calls for, whatever its filter says, and the results that the filter lets run.
func List(p *plan.Plan) (checks []result.Check, selected []result.Identity, err error) {
	current = &run{job: &plan.Job{Plan: *p}}
	positions, seen := map[string]int{}, map[result.Identity]bool{}
	for _, spec := range ginkgo.PreviewSpecs("kubeskew").SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		check, identity := describe(spec)
		if check.ID == "" || seen[identity] {
			return nil, nil, fmt.Errorf("%s: the spec needs spec.Labels, with a check's ID and a family that no other spec has", spec.LeafNodeLocation)
		}
		seen[identity] = true
		if !isForThisCommand(check.ID) {
			continue
		}
		if _, isListed := positions[check.ID]; !isListed {
			positions[check.ID], checks = len(checks), append(checks, check)
		}
		checks[positions[check.ID]].Instances++
		if p.Checks.Selects(check.ID) {
			selected = append(selected, identity)
		}
	}
	sortChecks(checks)
	return checks, selected, nil
}

// sortChecks puts them in the order of a report. Ginkgo shuffles the containers.
func sortChecks(checks []result.Check) {
	ranks := map[string]int{}
	for _, checksOf := range []func(plan.Family) []*fixtures.Check{Plan().FieldChecks, Plan().StatusChecks} {
		for _, family := range Families() {
			for _, check := range checksOf(family) {
				if ranks[check.ID] == 0 {
					ranks[check.ID] = len(ranks) + 1
				}
			}
		}
	}
	laterSuites := []string{result.FutureSuite, result.BehaviourSuite, result.RolloutSuite, result.UpgradeSuite}
	rank := func(check result.Check) int {
		if rank, isOfField := ranks[check.ID]; isOfField {
			return rank
		}
		return len(ranks) + 2 + slices.Index(laterSuites, result.SuiteOf(check.ID))
	}
	slices.SortStableFunc(checks, func(a, b result.Check) int { return rank(a) - rank(b) })
}
