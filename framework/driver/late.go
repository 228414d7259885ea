package driver

import (
	"slices"
	"time"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// These are about what a tool writes when nothing has happened: after a timer, or without end.

// CreateIdle lets the tool handle the fixtures that are then left alone, so that nothing resets its timers.
// They come first, since --watch runs from here, beside the other phases.
func (s *Scenario) CreateIdle() {
	var all []*Fixture
	for _, family := range s.leadingFamilies() {
		if s.Watch > 0 && s.canWriteByItself() {
			family.idle = s.enrolExtras(family, result.Created)
			all = append(all, family.idle...)
		}
	}
	s.do(all, (*Fixture).createAndTrigger)
	s.awaitResponse(all)
	s.handledAt = s.clock.Now()
}

// LeaveIdle begins that situation. Call it once the tool has handled those fixtures.
func (s *Scenario) LeaveIdle() {
	for _, f := range those(s.gather(func(family *family) []*Fixture { return family.idle }), (*Fixture).isHandled) {
		f.enter(result.Idle)
	}
}

// WatchForLateWrites waits until --watch has passed since the tool handled the idle fixtures.
func (s *Scenario) WatchForLateWrites() {
	if !s.isRunning() || !s.canWriteByItself() {
		return
	}
	s.canArise(result.Idle)
	if left := s.Watch - s.clock.Since(s.handledAt); left > 0 {
		for _, f := range those(s.fixtures, func(f *Fixture) bool { return f.isThere() && f.situation != result.Idle }) {
			f.enter(result.Idle)
		}
		s.Namespace.Progress("watching for late writes")
		s.pause(s.running.alive, left)
	}
	s.awaitSlowRollouts()
	s.tryEndlessWritesMuted()
}

// awaitSlowRollouts is for a tool that keeps starting pods, at intervals longer than the quiet period.
// It waits until those rollouts end, or are endless.
func (s *Scenario) awaitSlowRollouts() {
	const repeats = 3
	var longest time.Duration
	for _, f := range s.fixtures {
		if seen := f.activity(); seen.changes >= repeats && !seen.isEndless && f.lastChangeWasRollout() {
			longest = max(longest, seen.interval)
		}
	}
	s.awaitQuietFor(max(s.quietPeriod(), min(2*longest, s.Timeout)))
}

func (f *Fixture) lastChangeWasRollout() bool {
	changes := slices.DeleteFunc(f.history().ToolWrites(), func(write *timeline.Write) bool { return !write.ChangedObject() })
	return len(changes) > 0 && len(changes[len(changes)-1].PodTemplateChanges()) > 0
}

func (f *Fixture) activity() (seen fixtureActivity) {
	f.scenario.recorder.withActivity(func(a *activity) { seen = *a.of(f.Name) })
	return seen
}

// markEndless puts on record the fixtures whose changes are no longer waited for.
func (s *Scenario) markEndless() {
	for _, f := range s.fixtures {
		if !f.isEndless && f.activity().isEndless {
			f.isEndless = true
			f.mark(record.NeverQuiet, "")
		}
	}
}

// tryEndlessWritesMuted tells a loop from a timer, without going by the clock.
// The tool's writes to those fixtures become dry runs. If each write was causing the next, they stop.
func (s *Scenario) tryEndlessWritesMuted() {
	endless := those(s.fixtures, func(f *Fixture) bool {
		return f.isEndless && f.isThere() && s.clock.Since(f.activity().lastChange) < s.Timeout
	})
	if len(endless) == 0 || s.Installed || !s.isRunning() {
		return
	}
	period := s.quietPeriod()
	for _, f := range endless {
		period = max(period, min(3*f.activity().interval, s.Timeout))
	}
	// The first period lets the tool empty its queue. The second must have no write.
	for range 2 {
		for _, f := range endless {
			s.recorder.withActivity(func(a *activity) {
				a.of(f.Name).isMuted = true
				a.notePrompt(f.Name)
			})
		}
		s.awaitQuietFor(period)
	}
	for _, f := range endless {
		if f.activity().writes == 0 && s.isRunning() {
			f.mark(record.QuietWhenMuted, "")
		}
	}
}
