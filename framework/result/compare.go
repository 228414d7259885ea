package result

import "slices"

// Comparison is how a later report differs from an earlier one.
type Comparison struct {
	Old, New *Report
	// Regressed are failures and warnings of New that passed in Old, or did less damage there.
	Regressed []Result
	// Appeared are failures and warnings of New on which Old has no answer.
	Appeared []Result
	// Fixed are failures and warnings of Old that pass in New.
	Fixed []Result
	// Untold are inconclusive results of New, and failures and warnings of Old that New did not test.
	Untold []Result
	// StillDamaged and StillPassing count what is the same in both.
	StillDamaged, StillPassing int
}

// Compare tells what was fixed and what regressed.
func Compare(old, new *Report) Comparison {
	c := Comparison{Old: old, New: new}
	for _, pair := range pairUp(old, new) {
		c.add(pair)
	}
	return c
}

func (c *Comparison) add(pair Pair) {
	before, now := pair.Old, pair.New
	passedBefore := before != nil && before.Outcome == Pass
	damagedBefore := before != nil && before.Damaged()
	answeredBefore := passedBefore || damagedBefore
	switch {
	case now == nil || now.Outcome == NotApplicable:
		if damagedBefore {
			c.Untold = append(c.Untold, *before)
		}
	case now.Outcome == Inconclusive:
		c.Untold = append(c.Untold, *now)
	case pair.noWorseDamage():
		c.StillDamaged++
	case now.Damaged() && answeredBefore && c.Old.couldShow(now):
		c.Regressed = append(c.Regressed, *now)
	case now.Damaged():
		c.Appeared = append(c.Appeared, *now)
	case damagedBefore && c.New.couldShow(before):
		c.Fixed = append(c.Fixed, *before)
	case damagedBefore:
		c.Untold = append(c.Untold, *before)
	case passedBefore:
		c.StillPassing++
	}
}

// couldShow says that the report tried the situation in which another saw damage.
func (r *Report) couldShow(damage *Result) bool {
	return damage.Situation == "" || r.tried(damage.Target(), damage.Situation)
}

// Verdict is fail if New has a failure that Old lacks, and inconclusive if it
// might have. New warnings do not fail.
func (c Comparison) Verdict() Outcome {
	failed := func(r Result) bool { return r.Outcome == Fail }
	compared := len(c.Regressed) + len(c.Fixed) + c.StillDamaged + c.StillPassing
	switch {
	case slices.ContainsFunc(c.Regressed, failed), slices.ContainsFunc(c.Appeared, failed):
		return Fail
	case len(c.Untold) > 0, compared == 0, c.New.unfinished():
		return Inconclusive
	}
	return Pass
}

// ApplyBaseline marks as Known the failures that an earlier report has too,
// and works the verdict out again.
func (r *Report) ApplyBaseline(baseline *Report) {
	for _, pair := range pairUp(baseline, r) {
		if pair.New != nil {
			pair.New.Known = pair.New.Outcome == Fail && pair.noWorseDamage()
		}
	}
	r.Finish()
}
