package audit

import (
	"context"
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
)

// A survey is all that was sent of one kind.
type survey struct {
	kind    fixtures.Kind
	control *attempt
	// checks are those that the server may store.
	checks []*fixtures.Check

	lock sync.Mutex
	// attempts has the control too.
	attempts []*attempt
	// decisive has, for each check, the attempt to judge it by: one that was accepted, or else the one with that check alone.
	decisive map[*fixtures.Check]*attempt
	// clashes are packs that were refused although each of their halves was accepted.
	clashes []*attempt
}

// each calls do for all items at once. The cluster's client bounds the requests.
func each[T any](items []T, do func(int, T)) {
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { do(i, item) })
	}
	group.Wait()
}

// auditedChecks are those of the spec, since a dry run leaves no object that could be given a status.
func auditedChecks() []*fixtures.Check {
	kinds := fixtures.WorkloadsAndService()
	return slices.DeleteFunc(fixtures.Checks(), func(check *fixtures.Check) bool {
		return check.InStatus || !slices.ContainsFunc(kinds, check.AppliesTo)
	})
}

func (a *auditor) surveyKinds(ctx context.Context) {
	kinds := fixtures.WorkloadsAndService()
	a.surveys = make([]*survey, len(kinds))
	each(kinds, func(i int, kind fixtures.Kind) {
		s := &survey{kind: kind, control: a.send(ctx, kind, nil, a.OptIn), decisive: map[*fixtures.Check]*attempt{}}
		s.attempts, s.decisive[fixtures.Plain()] = []*attempt{s.control}, s.control
		s.checks = slices.DeleteFunc(auditedChecks(), func(check *fixtures.Check) bool { return !check.On(kind, a.server).Stored })
		if a.surveys[i] = s; s.control.refusal == nil {
			each(fixtures.Pack(kind, a.server, s.checks), func(_ int, pack []*fixtures.Check) { a.bisect(ctx, s, pack) })
		}
	})
}

// bisect sends a pack and, if it is refused, each half in turn, so that one refused check
// does not hide the others. It says whether the whole pack was refused.
func (a *auditor) bisect(ctx context.Context, s *survey, checks []*fixtures.Check) (refused bool) {
	sent := a.send(ctx, s.kind, checks, a.OptIn)
	refused = sent.refusal != nil
	if refused {
		sent.mutatedLabels = s.control.mutatedLabels
	}
	split, clash := refused && len(checks) > 1, false
	if split {
		first, second := a.bisect(ctx, s, checks[:len(checks)/2]), a.bisect(ctx, s, checks[len(checks)/2:])
		clash = !first && !second
	}

	s.lock.Lock()
	defer s.lock.Unlock()
	s.attempts = append(s.attempts, sent)
	if clash {
		s.clashes = append(s.clashes, sent)
	}
	if !split {
		for _, check := range checks {
			s.decisive[check] = sent
		}
	}
	return refused
}

func (a *auditor) accepted() (attempts []*attempt) {
	for _, s := range a.surveys {
		for _, sent := range s.attempts {
			if sent.refusal == nil {
				attempts = append(attempts, sent)
			}
		}
	}
	return attempts
}
