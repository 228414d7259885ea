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
		return slices.Concat(family.batches, family.optingOut, family.debugged)
	})
	overdue := s.awaitResponse(those(pending, func(f *Fixture) bool { return f.start == s.running }))
	for len(overdue) == 0 || s.tryNewControls() {
		pieces := s.splitBatches((*Fixture).piecesIfRejected)
		if len(pieces) == 0 {
			s.awaitQuietFor(s.quietPeriod())
			pieces = s.splitBatches((*Fixture).piecesIfRejectedOrSkipped)
		}
		if len(pieces) == 0 {
			return
		}
		s.do(pieces, (*Fixture).createAndTrigger)
		overdue = s.awaitResponse(pieces)
	}
}

// splitBatches replaces each batch that needs it, and returns the new ones.
func (s *Scenario) splitBatches(piecesOf func(*Fixture) [][]*fixtures.Check) (all []*Fixture) {
	for _, family := range s.activeFamilies() {
		var kept []*Fixture
		for _, batch := range family.batches {
			pieces := s.enrol(family, record.Fixture{SplitFrom: batch.Name}, piecesOf(batch)...)
			if pieces == nil {
				kept = append(kept, batch)
			}
			kept, all = append(kept, pieces...), append(all, pieces...)
		}
		family.batches = kept
	}
	return all
}

func (f *Fixture) piecesIfRejected() [][]*fixtures.Check {
	now := f.progress()
	if isRejected := now.Rejected || now.Failure != nil && mayDependOnFields(now.Failure.Cause); !isRejected || len(f.checks) < 2 {
		return nil
	}
	suspects := ask(f.scenario.recorder, func(log *timeline.Log) []string { return log.ChecksSuspected(f.Name) })
	return piecesOfRejected(f.checks, suspects)
}

func (f *Fixture) piecesIfRejectedOrSkipped() [][]*fixtures.Check {
	now := f.progress()
	isSkipped := !now.Acted && !now.Rejected && !now.Halted && !now.Deleted && f.family.response == doesItsJob
	if !isSkipped || len(f.checks) < 2 {
		return f.piecesIfRejected()
	}
	return piecesOfSkipped(f.checks)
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
