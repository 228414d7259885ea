package driver

import (
	"context"
	"slices"
	"time"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A control is a plain fixture, with no new field. What the tool does for it is what the other fixtures are owed.

// The first waits before a trigger is repeated. Each later one is twice as long.
const (
	quickRepeat = 150 * time.Millisecond
	slowRepeat  = 2 * time.Second
)

// CreateControls shows that the tool is at work, and learns what it does for each family.
func (s *Scenario) CreateControls() {
	if s.Profile.Type == profile.Filter && s.start != nil && s.tool.Planter != nil {
		return // they go through later, in one stream with the batches
	}
	s.createControls(s.Timeout)
	// One exit before it has acted may be chance, as when a port was taken.
	if s.start != nil && s.tool.Dead() && !s.listens && s.again != nil && s.Predecessor == nil {
		s.again()
		s.createControls(s.Timeout)
	}
	if s.start != nil {
		s.waiter.ForgetReaction() // that was the time that the tool takes to start
	}
}

func (s *Scenario) createControls(patience time.Duration) {
	controls := s.enrolControls()
	if s.Profile.Type == profile.Filter {
		// Users feed all their manifests through in one stream.
		stream := slices.Clone(controls)
		for _, control := range controls {
			control.family.batches = s.enrolBatches(control.family)
			stream = append(stream, control.family.batches...)
		}
		s.feedTogether(stream)
	}
	began := s.clock.Now()
	s.do(controls, (*Fixture).createAndTrigger)
	overdue := s.awaitResponseFor(patience, controls)
	if s.start == nil {
		return
	}
	s.endPhase()
	if s.startUp == 0 {
		s.startUp = s.clock.Since(began)
	}
	s.canArise(result.Created)

	var isIgnored bool
	for _, control := range controls {
		family := control.family
		if family.response == untried && (s.isRunning() || control.wasAnswered()) {
			family.response = control.response()
		} else if family.response == doesItsJob && slices.Contains(overdue, control) {
			isIgnored = true
			if patience >= s.Timeout {
				control.mark(record.Overdue, "")
			}
		}
	}
	s.toolStopped = s.toolStopped || isIgnored
}

func (s *Scenario) enrolControls() (controls []*Fixture) {
	for _, family := range s.families {
		if !s.isRunning() || family.response == ignores || !s.admits(family) {
			continue
		}
		for _, control := range s.enrol(family, record.Fixture{}, plain) {
			family.control = control
			controls = append(controls, control)
		}
	}
	return controls
}

// response is what the tool has done for a control.
func (f *Fixture) response() response {
	now := f.progress()
	// The control of a sampled kind is a sample too, and does not vouch for the others.
	isRejected := now.Rejected && !f.kind.Sampled
	switch {
	case now.Acted:
		return doesItsJob
	case (now.Answered || now.Rejected) && !isRejected:
		return answers
	}
	return ignores
}

// isStillAtWork tries new controls, to tell a tool that skips some fixtures from one that has stopped.
func (s *Scenario) isStillAtWork() bool {
	if !s.isRunning() || !s.canWriteByItself() {
		return s.isRunning()
	}
	var controls []*Fixture
	for _, family := range s.families {
		controls = append(controls, family.control)
	}
	s.createControls(s.Timeout)
	for i, family := range s.families {
		family.control = controls[i] // later steps go on with the one that they have begun with
	}
	return s.isRunning()
}

// canWriteByItself is false for a tool that runs once, and for a webhook that has never called the API server.
func (s *Scenario) canWriteByItself() bool {
	if s.Profile.RunsOnManifests() || s.tool.OneShot() {
		return false
	}
	return s.Profile.Type != profile.Webhook || ask(s.recorder, (*timeline.Log).ToolCallsServer)
}

// createAndTrigger is how every fixture begins that is made while the tool runs.
func (f *Fixture) createAndTrigger(ctx context.Context) error {
	if err := f.runSteps(ctx, givenSteps, f.profile.Given); err != nil {
		return err
	}
	if err := f.scenario.toolType.present(ctx, f); err != nil {
		return err
	}
	return f.triggerFirst(ctx)
}

// isOwedResponse says that the tool has yet to do for a fixture what it did for the control.
func (f *Fixture) isOwedResponse() bool {
	now := f.progress()
	switch {
	case now.Halted || now.Rejected:
		return false
	case f.actions.Load() > 0:
		return true // a step of the profile is waiting for the tool
	case now.Acted:
		return false
	case f.scenario.toolType.answersAtOnce(f) && len(f.repeatableSteps()) == 0:
		return !now.CaughtUp
	case f.Situation == result.Conflict:
		return !now.Answered && !f.gaveUp(0) // it need not try again
	case f.family.response == answers:
		return !now.Answered
	}
	return true
}

// awaitResponse waits until the tool has done for some fixtures what it did for their controls.
func (s *Scenario) awaitResponse(fixtures []*Fixture) (overdue []*Fixture) {
	return s.awaitResponseFor(s.Timeout, fixtures)
}

// awaitResponseFor repeats the triggers that have gone unanswered, at longer and longer intervals.
// A trigger is lost if the tool is not listening yet, but needless ones fill its queue.
func (s *Scenario) awaitResponseFor(patience time.Duration, fixtures []*Fixture) (overdue []*Fixture) {
	delay, waited := slowRepeat, time.Duration(0)
	if s.start != nil && !s.listens {
		delay = quickRepeat
	}
	for overdue = fixtures; len(overdue) > 0 && s.isRunning() && waited < patience; {
		before := len(overdue)
		delay = min(max(delay, 2*s.waiter.Reaction()), max(s.Timeout/4, slowRepeat), patience-waited)
		overdue = s.awaitFor(delay, overdue, (*Fixture).isOwedResponse)
		wasListening := s.listens
		s.listens = s.listens || slices.ContainsFunc(fixtures, (*Fixture).wasAnswered)
		if waited += delay; len(overdue) < before {
			waited = delay
		}
		if waited < patience && s.isRunning() {
			s.repeatTriggers(overdue, delay)
		}
		if delay *= 2; s.listens && !wasListening {
			delay = slowRepeat
		}
	}
	if !s.isRunning() {
		return nil
	}
	return overdue
}

func (f *Fixture) wasAnswered() bool {
	now := f.progress()
	return now.Answered || now.Acted
}

func (s *Scenario) repeatTriggers(overdue []*Fixture, delay time.Duration) {
	unanswered := those(overdue, func(f *Fixture) bool {
		return len(f.repeatableSteps()) > 0 && f.actions.Load() == 0 && (!f.wasAnswered() || f.gaveUp(0))
	})
	if !s.listens && delay < slowRepeat {
		unanswered = unanswered[:min(1, len(unanswered))] // one is enough to find out when the tool listens
	}
	s.do(unanswered, func(f *Fixture, ctx context.Context) error { return f.triggerWith(ctx, f.repeatableSteps()) })
	s.waiter.Restart()
}
