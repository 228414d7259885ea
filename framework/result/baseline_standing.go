package result

import (
	"maps"
	"slices"
)

// Standing is what a run shows of one entry of its baseline.
type Standing struct {
	Accepted
	// Fixed are the checks that now pass wherever they ran, and Failing those that do not. Untried are the rest.
	Fixed, Failing, Untried []string
	// Absent are the entry's versions that the run lacks, on any of its back ends and gates.
	Absent []string
}

// Standings has one for each entry of the baseline.
func (r *Report) Standings() (all []Standing) {
	byCheck := r.byCheck()
	for _, accepted := range r.Baseline {
		s := Standing{Accepted: accepted}
		for _, scope := range accepted.Where {
			s.Absent = append(s.Absent, r.versionsAbsent(scope)...)
		}
		counts := accepted.countsByCheck(byCheck)
		for _, check := range slices.Sorted(maps.Keys(counts)) {
			switch c := counts[check]; {
			case c.Fail+c.Known > 0:
				s.Failing = append(s.Failing, check)
			case c.Pass > 0 && c.Inconclusive+c.Warn == 0:
				s.Fixed = append(s.Fixed, check)
			default:
				s.Untried = append(s.Untried, check)
			}
		}
		all = append(all, s)
	}
	return all
}

// countsByCheck has every check that the entry lists, even one without results.
func (a *Accepted) countsByCheck(results map[string][]*Result) map[string]Counts {
	counts := map[string]Counts{}
	for _, scope := range a.Where {
		for _, check := range scope.Checks {
			c := counts[check]
			for _, one := range results[check] {
				if scope.spans(objectAxes, &one.Identity) {
					c.Add(one)
				}
			}
			counts[check] = c
		}
	}
	return counts
}

func (r *Report) versionsAbsent(scope Scope) []string {
	settings := max(1, len(scope.Backends)) * max(1, len(scope.Gates))
	return slices.DeleteFunc(slices.Clone(scope.K8s), func(k8s string) bool {
		ran := 0
		for _, c := range r.Clusters {
			if c.K8s == k8s && scope.spans(clusterAxes, &Identity{K8s: c.K8s, Backend: c.Backend, Gates: c.Gates}) {
				ran++
			}
		}
		return ran >= settings
	})
}
