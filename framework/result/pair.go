package result

import "slices"

// A Pair is what an earlier and a later report say of one check on one object. Every comparison
// of reports is made of pairs. Old or New is nil if that report has no such result.
type Pair struct{ Old, New *Result }

// pairUp matches results by identity. It lists those of new in their order, then those that only old has.
func pairUp(old, new *Report) []Pair {
	unmatched := make(map[Identity]*Result, len(old.Results))
	for i := range old.Results {
		unmatched[old.Results[i].Identity] = &old.Results[i]
	}
	pairs := make([]Pair, 0, len(new.Results))
	for i := range new.Results {
		now := &new.Results[i]
		pairs = append(pairs, Pair{Old: unmatched[now.Identity], New: now})
		delete(unmatched, now.Identity)
	}
	for i := range old.Results {
		if before := unmatched[old.Results[i].Identity]; before != nil {
			pairs = append(pairs, Pair{Old: before})
		}
	}
	return pairs
}

func (p Pair) target() Target {
	if p.New != nil {
		return p.New.Target()
	}
	return p.Old.Target()
}

func (p Pair) inBoth() bool { return p.Old != nil && p.New != nil }

func (p Pair) sameOutcome() bool {
	return p.inBoth() && p.Old.Outcome == p.New.Outcome && p.Old.Reason == p.New.Reason
}

// interchangeable says that the results differ at most in their messages, evidence and
// situation, which may differ from run to run.
func (p Pair) interchangeable() bool {
	if !p.sameOutcome() {
		return false
	}
	sameDamage := p.Old.Mechanism == p.New.Mechanism && slices.Equal(p.Old.Paths, p.New.Paths)
	sameServer := p.Old.ServerVersion == p.New.ServerVersion && p.Old.Gated == p.New.Gated
	return sameDamage && sameServer && p.Old.Known == p.New.Known
}

// noWorseDamage says that both show damage, and New the same as Old or a part of it, in any situation.
func (p Pair) noWorseDamage() bool {
	if !p.inBoth() || !p.Old.Damaged() || !p.New.Damaged() {
		return false
	}
	warningNowFails := p.Old.Outcome == Warn && p.New.Outcome == Fail
	if warningNowFails || p.Old.Reason != p.New.Reason {
		return false
	}
	// Where future fields are planted differs between releases of kubeskew, so their paths are not compared.
	if SuiteOf(p.New.Check) == FutureSuite {
		return true
	}
	damagedBefore := make(map[string]bool, len(p.Old.Paths))
	for _, path := range p.Old.Paths {
		damagedBefore[comparablePath(path)] = true
	}
	for _, path := range p.New.Paths {
		if !isUnder(comparablePath(path), damagedBefore) {
			return false
		}
	}
	return true
}
