package result

import (
	"maps"
	"slices"
)

// AcceptedOf makes the entry for one finding's failures. Its scopes are few, and take in no kind,
// variant or case that was sound on every version, so that the entry excuses no other fault.
func (r *Report) AcceptedOf(finding, mechanism string, failures []*Result) Accepted {
	a := Accepted{Finding: finding, Mechanism: mechanism}
	byCheck := map[string][]*Result{}
	for _, one := range failures {
		byCheck[one.Check] = append(byCheck[one.Check], one)
		a.Reasons, a.Gated = append(a.Reasons, one.Reason), a.Gated || one.Gated
		for _, path := range one.Paths {
			if SuiteOf(one.Check) != FutureSuite {
				a.Fields = append(a.Fields, GenericPath(one.Kind, path))
			}
		}
	}
	a.Reasons, a.Fields = slices.Compact(slices.Sorted(slices.Values(a.Reasons))), topmost(a.Fields)

	all := r.soundBeside(failures)
	for _, check := range slices.Sorted(maps.Keys(byCheck)) {
		for _, scope := range all.cover(byCheck[check], 0) {
			a.Where = all.join(a.Where, scope)
		}
	}
	for i := range a.Where {
		for _, axis := range allAxes {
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

// sound holds, by check, the results that a scope must leave out.
type sound map[string][]*Result

// soundBeside gathers the results whose check and object are among the failures on no cluster.
func (r *Report) soundBeside(failures []*Result) sound {
	anywhere := func(one *Result) Identity {
		return Identity{Check: one.Check, Kind: one.Kind, Variant: one.Variant, Case: one.Case}
	}
	failed := map[Identity]bool{}
	for _, one := range failures {
		failed[anywhere(one)] = true
	}
	all := r.byCheck()
	for check, results := range all {
		all[check] = slices.DeleteFunc(results, func(one *Result) bool { return one.Outcome == NotApplicable || failed[anywhere(one)] })
	}
	return all
}

func (all sound) allows(s *Scope, checks []string) bool {
	isWithin := func(one *Result) bool { return s.spans(objectAxes, &one.Identity) }
	return !slices.ContainsFunc(checks, func(check string) bool { return slices.ContainsFunc(all[check], isWithin) })
}

// cover gives one scope for some failures of a check. If that would be too wide, it splits
// them by objectAxes[from] and recurses.
func (all sound) cover(failures []*Result, from int) (scopes []Scope) {
	whole := Scope{Checks: []string{failures[0].Check}}
	for _, axis := range allAxes {
		for _, one := range failures {
			*axis.list(&whole) = union(*axis.list(&whole), axis.value(&one.Identity))
		}
	}
	if from == len(objectAxes) || all.allows(&whole, whole.Checks) {
		return []Scope{whole}
	}
	for _, value := range *objectAxes[from].list(&whole) {
		some := slices.DeleteFunc(slices.Clone(failures), func(one *Result) bool { return objectAxes[from].value(&one.Identity) != value })
		scopes = append(scopes, all.cover(some, from+1)...)
	}
	return scopes
}

// join widens the first scope that can take in another.
func (all sound) join(scopes []Scope, more Scope) []Scope {
	for i, scope := range scopes {
		wider := scope
		for _, axis := range allAxes {
			*axis.list(&wider) = union(*axis.list(&scope), *axis.list(&more)...)
		}
		if all.allows(&wider, more.Checks) && all.allows(&wider, scope.Checks) {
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
