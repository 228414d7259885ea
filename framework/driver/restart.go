package driver

import (
	"context"
	"slices"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// These are the objects that the tool finds as it starts: those that it has handled, and those that are new to it.

// CanRestartTool is false for a tool inside the cluster, and for one that sees only the manifests that it is given.
func (s *Scenario) CanRestartTool() bool { return !s.Installed && !s.Profile.RunsOnManifests() }

// CreateForRestart lets the tool handle fixtures with new fields, among which it will start again.
func (s *Scenario) CreateForRestart() {
	var all []*Fixture
	for _, family := range s.leadingFamilies() {
		if !s.mustStartAlone && (s.canWriteByItself() || s.running.tool.OneShot()) {
			family.restarted = s.enrolExtras(family, result.Created)
			all = append(all, family.restarted...)
		}
	}
	s.do(all, (*Fixture).createAndTrigger)
	s.awaitResponse(all)
}

// StopOnceQuiet lets the tool finish, and stops it. Only a fixture that was watched to this point can pass.
func (s *Scenario) StopOnceQuiet() {
	if s.isRunning() && !s.Profile.RunsOnManifests() && !s.running.tool.OneShot() {
		// Even a webhook may go on to write by itself.
		s.awaitQuietFor(max(s.quietPeriod(), s.Settle))
	}
	s.awaitQuiet()
	if s.isRunning() {
		for _, f := range s.fixtures {
			// A start that ended before the tool had answered anything does not count.
			if !f.isSettled && (f.start == s.running || !f.start.listens) {
				f.isSettled = true
				f.mark(record.Settled, "")
			}
		}
	}
	s.StopTool()
}

// IsWorthStartingAgain says that the tool has not failed, and may act on some fixture.
func (s *Scenario) IsWorthStartingAgain() bool {
	mayAct := func(family *family) bool { return family.response != ignores || s.mayMeetStatusAlone(family) }
	return s.ctx.Err() == nil && !s.toolStopped && !s.neverStarts() && slices.ContainsFunc(s.families, mayAct)
}

func (s *Scenario) neverStarts() bool {
	return s.lastStart != nil && s.lastStart.exited && !s.hasWorked()
}

// forgetToolsState deletes what the tool has made for itself, if that has kept it from starting again. It may be a lock.
func (s *Scenario) forgetToolsState() {
	if s.needsCleanSlate && s.lastStart != nil {
		s.clearAway(s.ctx, ask(s.recorder, (*timeline.Log).UnrelatedLeftovers))
	}
}

// CreateExisting creates fixtures that opted in, and bystanders that did not. Call it before the tool starts.
func (s *Scenario) CreateExisting() {
	if s.Profile.RunsOnManifests() {
		return
	}
	s.canArise(result.Existing, result.Bystander)
	var all []*Fixture
	for _, family := range s.families {
		if !s.leads(family) || family.response == ignores || s.mustStartAlone || !s.isServedNow(family) {
			continue
		}
		if s.canPrecedeTool(family) {
			family.existing = s.enrolExtras(family, result.Existing)
		}
		all = slices.Concat(all, family.existing, s.enrolExtras(family, result.Bystander))
	}
	s.place(all)
	s.markRestarted()
}

// place creates fixtures past the tool's webhooks, and does not trigger it. Each step records its own error.
func (s *Scenario) place(all []*Fixture) {
	inParallel(all, func(f *Fixture) {
		// A given step may wait for a tool that has stopped.
		ctx, cancel := context.WithTimeout(s.running.alive, s.Timeout)
		defer cancel()
		if f.Situation != result.Bystander && f.runSteps(ctx, givenSteps, f.profile.Given) != nil {
			return
		}
		if f.createUnseen(s.running.alive) == nil && f.Situation == result.Existing {
			f.mark(record.Triggered, "") // the tool's start is all the trigger that some need
		}
	})
}

// markRestarted begins that situation for the fixtures that the tool handled at its first start.
func (s *Scenario) markRestarted() {
	for _, family := range s.families {
		if s.Installed && family.response != ignores || family.restarted != nil {
			s.canArise(result.Restarted)
		}
		handled := slices.Clone(family.restarted)
		if family.restarted != nil {
			family.firstControl = family.control
			handled = append(handled, family.control)
		}
		for _, f := range those(handled, (*Fixture).isHandled) {
			f.enter(result.Restarted)
		}
	}
}

// TriggerExisting triggers the tool for the objects that it found as it started.
// That comes late, so as to see first what the tool does with them by itself.
func (s *Scenario) TriggerExisting() {
	found := s.gather(func(family *family) []*Fixture {
		return slices.Concat(family.existing, those(family.restarted, (*Fixture).isRestarted))
	})
	s.do(those(found, func(f *Fixture) bool { return f.isThere() && len(f.profile.Trigger) > 0 }), func(f *Fixture, ctx context.Context) error {
		f.enter(f.situation)
		return f.trigger(ctx)
	})
}

func (f *Fixture) isRestarted() bool { return f.situation == result.Restarted }
