package result

import "slices"

// AcceptedOf makes the entry for one finding's failures. Its scopes are few, and hold no result
// that passed or was inconclusive, so that the entry excuses nothing which breaks later.
func (r *Report) AcceptedOf(finding string, failures []*Result) Accepted {
	a := Accepted{Finding: finding}
	var checks []string
	byCheck := map[string][]*Result{}
	for _, one := range failures {
		if byCheck[one.Check] == nil {
			checks = append(checks, one.Check)
		}
		byCheck[one.Check], a.Reasons, a.Gated = append(byCheck[one.Check], one), append(a.Reasons, one.Reason), a.Gated || one.Gated
		for _, path := range one.Paths {
			if SuiteOf(one.Check) != FutureSuite {
				a.Fields = append(a.Fields, GenericPath(one.Kind, path))
			}
		}
	}
	a.Reasons, a.Fields = slices.Compact(slices.Sorted(slices.Values(a.Reasons))), topmost(a.Fields)

	all := sound(r.byCheck())
	slices.Sort(checks)
	for _, check := range checks {
		for _, scope := range all.cover(byCheck[check], 0) {
			a.Where = all.join(a.Where, scope)
		}
	}
	for i := range a.Where {
		for _, axis := range axes {
			if list := axis.list(&a.Where[i]); slices.Equal(*list, []string{axis.fallback}) {
				*list = nil
			}
		}
	}
	return a
}

func topmost(paths []string) (kept []string) {
	above := map[string]bool{}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !isUnder(path, above) {
			kept, above[path] = append(kept, path), true
		}
	}
	return kept
}

// sound holds a report's results by check, to tell whether a scope would excuse too much.
type sound map[string][]*Result

func (all sound) allows(s *Scope, checks []string) bool {
	return !slices.ContainsFunc(checks, func(check string) bool {
		return slices.ContainsFunc(all[check], func(one *Result) bool {
			return (one.Outcome == Pass || one.Outcome == Inconclusive || one.Outcome == Warn && !one.Gated) && s.spans(&one.Identity)
		})
	})
}

// cover gives one scope for some failures of a check. If that would be too wide, it splits
// them by axes[from] and recurses.
func (all sound) cover(failures []*Result, from int) (scopes []Scope) {
	whole := Scope{Checks: []string{failures[0].Check}}
	for _, axis := range axes {
		for _, one := range failures {
			*axis.list(&whole) = union(*axis.list(&whole), axis.value(&one.Identity))
		}
	}
	if from == len(axes) || from >= clusterAxes && all.allows(&whole, whole.Checks) {
		return []Scope{whole}
	}
	for _, value := range *axes[from].list(&whole) {
		some := slices.DeleteFunc(slices.Clone(failures), func(one *Result) bool { return axes[from].value(&one.Identity) != value })
		scopes = append(scopes, all.cover(some, from+1)...)
	}
	return scopes
}

// join widens the first scope that can take in another.
func (all sound) join(scopes []Scope, more Scope) []Scope {
	for i, scope := range scopes {
		if !slices.Equal(scope.Backends, more.Backends) || !slices.Equal(scope.Gates, more.Gates) {
			continue
		}
		wider, grew := scope, false
		for _, axis := range axes {
			*axis.list(&wider) = union(*axis.list(&scope), *axis.list(&more)...)
			grew = grew || len(*axis.list(&wider)) > len(*axis.list(&scope))
		}
		if all.allows(&wider, more.Checks) && (!grew || all.allows(&wider, scope.Checks)) {
			wider.Checks = slices.Compact(append(wider.Checks, more.Checks...))
			scopes[i] = wider
			return scopes
		}
	}
	return append(scopes, more)
}

func union(list []string, values ...string) []string {
	for _, value := range values {
		if at, found := slices.BinarySearch(list, value); !found {
			list = slices.Insert(slices.Clip(list), at, value)
		}
	}
	return list
}
