package result

import "slices"

// A Repetition compares a run with the one that it repeats, on the clusters that both have.
type Repetition struct {
	// Same counts the results with the same outcome and reason. Unmatched are in only one of the two.
	Same, Unmatched int
	// In Untold, one of each pair is inconclusive.
	Different, Untold []Pair
}

// Repeat tells whether a later run gave the results of an earlier one.
func Repeat(earlier, later *Report) (r Repetition) {
	sameScope := later.Options.Checks == earlier.Options.Checks && slices.Equal(later.Options.Kinds, earlier.Options.Kinds)
	for _, pair := range pairUp(earlier, later) {
		switch {
		case pair.New == nil && (!sameScope || later.cluster(pair.target()) == nil):
			// The later run left it out on purpose.
		case !pair.inBoth():
			r.Unmatched++
		case pair.Old.Outcome == Inconclusive || pair.New.Outcome == Inconclusive:
			r.Untold = append(r.Untold, pair)
		case pair.sameOutcome():
			r.Same++
		default:
			r.Different = append(r.Different, pair)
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
