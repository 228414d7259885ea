package driver

import (
	"math"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A batch is a fixture with the fields of several checks. If it is rejected or skipped, smaller ones find the cause.

// CreateBatches creates the fixtures that carry the checks, and triggers the tool for each.
func (s *Scenario) CreateBatches() {
	for _, family := range s.activeFamilies() {
		if family.batches == nil {
			family.batches = s.enrolBatches(family)
		}
		s.do(family.batches, (*Fixture).createAndTrigger)
	}
}

func (s *Scenario) enrolBatches(family *family) []*Fixture {
	checks := s.fieldChecks(family)
	if s.Predecessor != nil {
		checks = slices.DeleteFunc(checks, func(check *fixtures.Check) bool { return !s.Inherited.Selects(check.ID) })
	}
	return s.enrol(family, record.Fixture{}, s.batchesOf(family, checks)...)
}

// AwaitBatches waits until the tool has handled every new fixture, and is quiet.
// A batch that was rejected or skipped is tried again in smaller ones.
func (s *Scenario) AwaitBatches() {
	pending := s.gather(func(family *family) []*Fixture {
		return slices.Concat(family.batches, family.toHandle())
	})
	for len(pending) > 0 {
		overdue := s.awaitResponse(pending)
		if s.handledAt.IsZero() {
			s.handledAt = s.clock.Now()
		}
		if len(overdue) > 0 && !s.isStillAtWork() {
			return
		}
		if pending = s.splitBatches(); len(pending) == 0 {
			s.awaitQuiet()
			pending = s.splitBatches() // a later write may have been rejected
		}
	}
	s.awaitQuiet()
}

// toHandle lists the further fixtures that are made along with the batches, and that the tool has no reason to skip.
func (family *family) toHandle() []*Fixture {
	isNew := func(f *Fixture) bool { return f.start == f.scenario.start }
	return slices.Concat(those(family.restarted, isNew), family.conflicting, family.idle, family.coManaged, family.debugged)
}

// splitBatches replaces each batch that needs it, and returns the new ones.
func (s *Scenario) splitBatches() (all []*Fixture) {
	for _, family := range s.activeFamilies() {
		var kept []*Fixture
		for _, batch := range family.batches {
			pieces := s.enrol(family, record.Fixture{SplitFrom: batch.Name}, batch.pieces()...)
			if pieces == nil {
				kept = append(kept, batch)
			}
			kept, all = append(kept, pieces...), append(all, pieces...)
		}
		family.batches = kept
	}
	s.do(all, (*Fixture).createAndTrigger)
	return all
}

// pieces divides the checks of a batch that was rejected or skipped. It is nil for any other.
func (f *Fixture) pieces() [][]*fixtures.Check {
	now := f.progress()
	switch {
	case len(f.checks) < 2:
		return nil
	case now.Rejected || now.Failure != nil && mayDependOnFields(now.Failure.Cause):
		suspects := ask(f.scenario.recorder, func(log *timeline.Log) []string { return log.ChecksSuspected(f.Name) })
		return piecesOfRejected(f.checks, suspects)
	case !now.Acted && !now.Halted && !now.Deleted && f.family.response == doesItsJob:
		return piecesOfSkipped(f.checks)
	}
	return nil
}

func mayDependOnFields(cause timeline.FailureCause) bool {
	return cause == timeline.FixtureRejected || cause == timeline.ClusterRule || cause == timeline.WebhookUnreachable
}

// piecesOfRejected tries each suspect alone, and the rest together. With no suspects it makes four pieces.
func piecesOfRejected(checks []*fixtures.Check, suspects []string) (pieces [][]*fixtures.Check) {
	var rest []*fixtures.Check
	for _, check := range checks {
		if slices.Contains(suspects, check.ID) {
			pieces = append(pieces, []*fixtures.Check{check})
		} else {
			rest = append(rest, check)
		}
	}
	size := len(checks)
	if len(pieces) == 0 {
		size = (len(checks) + 3) / 4
	}
	return slices.AppendSeq(pieces, slices.Chunk(rest, size))
}

// piecesOfSkipped gets to single checks in two steps at most, since each step may cost a whole timeout.
func piecesOfSkipped(checks []*fixtures.Check) [][]*fixtures.Check {
	const mostSingles = 12
	size := 1
	if len(checks) > mostSingles {
		size = min(mostSingles, int(math.Sqrt(float64(len(checks))))+1)
	}
	return slices.Collect(slices.Chunk(checks, size))
}
