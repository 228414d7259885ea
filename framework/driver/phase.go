package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/kubeskew/kubeskew/framework/driver/wait"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Every step of the scenario is written with three words:
//
//	s.do(fixtures, action)    // begin to do something to some fixtures
//	s.await(fixtures, isOwed) // wait until the tool has done what it owes them
//	s.awaitQuiet()            // wait until it has done nothing for a while

// parallelWrites is how many of our own writes are sent at once.
const parallelWrites = 8

// An action is what a phase does to one fixture.
type action func(f *Fixture, ctx context.Context) error

// do begins an action for each fixture. They run side by side, as a step of the profile may wait for the tool.
func (s *Scenario) do(fixtures []*Fixture, act action) {
	for _, f := range fixtures {
		s.recorder.withActivity(func(a *activity) { a.notePrompt(f.Name) })
		s.begin(f, act)
	}
}

// begin first cancels the fixture's last action, which may still be waiting for the tool.
func (s *Scenario) begin(f *Fixture, act action) {
	if !s.isRunning() {
		return
	}
	f.endAction()
	ctx, cancel := context.WithCancel(s.running.alive)
	f.cancelAction = cancel
	f.isActing.Store(true)
	f.action.Go(func() {
		defer f.isActing.Store(false)
		if err := act(f, ctx); err != nil && ctx.Err() == nil && !errors.Is(err, errHalted) {
			failed := &record.Step{Fixture: f.Name, Action: record.Prepare, Began: s.recorder.Position(), Failure: failureOf(err)}
			s.recorder.Add(record.Event{Step: failed})
		}
	})
}

func (f *Fixture) endAction() {
	if f.cancelAction != nil {
		f.cancelAction()
		f.action.Wait()
	}
}

// endPhase cancels the steps that still wait for the tool.
func (s *Scenario) endPhase() {
	for _, f := range s.fixtures {
		f.endAction()
	}
}

// await waits until the tool owes some fixtures nothing. It returns those for which it waited a whole timeout in vain.
func (s *Scenario) await(fixtures []*Fixture, isOwed func(*Fixture) bool) (overdue []*Fixture) {
	return s.awaitFor(wait.For{Patience: s.Timeout}, fixtures, isOwed)
}

// hopeFor is await for something that the tool need not do. It waits only for one quiet period.
func (s *Scenario) hopeFor(fixtures []*Fixture, isOwed func(*Fixture) bool) (disappointed []*Fixture) {
	return s.awaitFor(wait.For{Patience: s.quietPeriod()}, fixtures, isOwed)
}

// longHope is the patience for something that the tool need not do, if much follows from whether it does.
func (s *Scenario) longHope() time.Duration { return min(3*s.quietPeriod(), s.Timeout) }

func (s *Scenario) awaitFor(limits wait.For, fixtures []*Fixture, isOwed func(*Fixture) bool) []*Fixture {
	if !s.isRunning() {
		return nil
	}
	// Only an event, or the end of one of our own steps, changes what is owed.
	type moment struct {
		events, actions int
		isBusy          bool
	}
	owed, lookedAt := slices.Clone(fixtures), moment{events: -1}
	isFinished := func(f *Fixture) bool { return !f.isBusy() && !isOwed(f) }
	outcome := s.running.waiter.Wait(s.running.alive, limits, func() wait.Status {
		status := s.status()
		if now := (moment{s.recorder.Position(), s.actionsUnderWay(), status.Busy}); now != lookedAt {
			owed, lookedAt = slices.DeleteFunc(owed, isFinished), now
		}
		status.Owed = len(owed)
		return status
	})
	if outcome != wait.Overdue {
		return nil
	}
	return slices.DeleteFunc(owed, isFinished)
}

// awaitOwnSteps waits until each action has ended, or is waiting for the tool.
func (s *Scenario) awaitOwnSteps() { s.await(nil, nil) }

// awaitQuiet ends a phase, once the tool has done nothing for the quiet period.
func (s *Scenario) awaitQuiet() {
	s.awaitQuietFor(s.quietPeriod())
	s.endPhase()
}

func (s *Scenario) awaitQuietFor(quiet time.Duration) {
	if !s.isRunning() {
		return
	}
	if s.running.waiter.Wait(s.running.alive, wait.For{Patience: s.Timeout, Quiet: quiet}, s.status) == wait.NeverQuiet {
		s.recorder.withActivity(func(a *activity) { a.giveUpOnChangesSince(s.clock.Now().Add(-s.Timeout / 2)) })
	}
	s.markEndless()
}

// quietPeriod is --settle, or more for a tool that has been slow.
// It is nothing for a tool that cannot write except when our own steps run or call it.
func (s *Scenario) quietPeriod() time.Duration {
	if s.running == nil || !s.canWriteByItself() && s.actionsUnderWay() == 0 {
		return 0
	}
	reaction := max(s.earlierReaction, s.running.waiter.Reaction())
	return max(s.Settle, min(reaction*3/2, s.Timeout))
}

func (s *Scenario) status() (status wait.Status) {
	status.Busy = slices.ContainsFunc(s.fixtures, (*Fixture).isBusy)
	s.recorder.withActivity(func(a *activity) { status.Progress, status.Changes = a.progress, a.changes })
	return status
}

func (s *Scenario) actionsUnderWay() int {
	return len(those(s.fixtures, func(f *Fixture) bool { return f.isActing.Load() }))
}

// isBusy says that one of our own steps is under way for a fixture, and is not just waiting for the tool.
func (f *Fixture) isBusy() bool { return f.isActing.Load() && !f.isWaiting.Load() }

func inParallel[T any](items []T, do func(T)) {
	workqueue.ParallelizeUntil(context.Background(), parallelWrites, len(items), func(i int) { do(items[i]) })
}

// those picks some fixtures.
func those(fixtures []*Fixture, isChosen func(*Fixture) bool) []*Fixture {
	return slices.DeleteFunc(slices.Clone(fixtures), func(f *Fixture) bool { return !isChosen(f) })
}
