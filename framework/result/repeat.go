package result

import "slices"

// A Repetition compares a run with the one that it repeats, on the clusters that both have.
type Repetition struct {
	// Same counts the results with the same outcome and reason. Unmatched are in only one of the two.
	Same, Unmatched int
	// Different and Untold are pairs of the earlier result and the later. In Untold, one of them is inconclusive.
	Different, Untold [][2]*Result
}

// Repeat matches the results by identity.
func Repeat(earlier, later *Report) (r Repetition) {
	before := earlier.byIdentity()
	for i := range later.Results {
		now := &later.Results[i]
		switch was := before[now.Identity]; {
		case was == nil:
			r.Unmatched++
		case was.Outcome == Inconclusive || now.Outcome == Inconclusive:
			r.Untold = append(r.Untold, [2]*Result{was, now})
		case was.Outcome == now.Outcome && was.Reason == now.Reason:
			r.Same++
		default:
			r.Different = append(r.Different, [2]*Result{was, now})
		}
		delete(before, now.Identity)
	}
	for identity := range before {
		if later.Options.Checks == earlier.Options.Checks && slices.ContainsFunc(later.Clusters, func(c Cluster) bool { return c.Target() == identity.Target() }) {
			r.Unmatched++
		}
	}
	return r
}

// Verdict is pass if the results are the same, and fail if one is not.
func (r Repetition) Verdict() Outcome {
	switch {
	case len(r.Different) > 0:
		return Fail
	case len(r.Untold) > 0, r.Unmatched > 0, r.Same == 0:
		return Inconclusive
	}
	return Pass
}
