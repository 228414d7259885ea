package result

import (
	"slices"
	"strings"
)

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

// Compare matches the results of two reports by identity.
func Compare(old, new *Report) Comparison {
	c := Comparison{Old: old, New: new}
	earlier := old.byIdentity()
	for i := range new.Results {
		now := &new.Results[i]
		before := earlier[now.Identity]
		answered := before != nil && (before.Outcome == Pass || before.Damaged())
		switch {
		case now.Outcome == NotApplicable:
			continue
		case now.Outcome == Inconclusive:
			c.Untold = append(c.Untold, *now)
		case now.Damaged() && answered && before.covers(now):
			c.StillDamaged++
		case now.Damaged() && (!answered || !old.couldShow(now)):
			c.Appeared = append(c.Appeared, *now)
		case now.Damaged():
			c.Regressed = append(c.Regressed, *now)
		case answered && before.Damaged() && !new.couldShow(before):
			c.Untold = append(c.Untold, *before)
		case answered && before.Damaged():
			c.Fixed = append(c.Fixed, *before)
		case answered:
			c.StillPassing++
		}
		delete(earlier, now.Identity)
	}
	for _, before := range old.Results {
		if before.Damaged() && earlier[before.Identity] != nil {
			c.Untold = append(c.Untold, before)
		}
	}
	return c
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
	earlier := baseline.byIdentity()
	for i := range r.Results {
		now := &r.Results[i]
		before := earlier[now.Identity]
		now.Known = now.Outcome == Fail && before != nil && before.covers(now)
	}
	r.Finish()
}

// unprefixed removes "kubeskew" from the names in a path, since reports of FirstRules lack that prefix.
var unprefixed = strings.NewReplacer("[name=kubeskew-", "[name=", "[mountPath=/kubeskew/", "[mountPath=/")

// covers says that later shows the same damage as r, or a part of it, in any situation.
func (r *Result) covers(later *Result) bool {
	if !r.Damaged() || r.Reason != later.Reason || r.Outcome == Warn && later.Outcome == Fail {
		return false
	}
	// Paths are not compared: where future fields are planted differs between releases of kubeskew.
	if SuiteOf(r.Check) == FutureSuite {
		return true
	}
	had := make(map[string]bool, len(r.Paths))
	for _, path := range r.Paths {
		had[unprefixed.Replace(path)] = true
	}
	return !slices.ContainsFunc(later.Paths, func(path string) bool { return !isUnder(unprefixed.Replace(path), had) })
}

func (r *Report) byIdentity() map[Identity]*Result {
	index := make(map[Identity]*Result, len(r.Results))
	for i := range r.Results {
		index[r.Results[i].Identity] = &r.Results[i]
	}
	return index
}
