package driver

import (
	"context"
	"slices"
	"time"

	"github.com/kubeskew/kubeskew/framework/driver/wait"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A control is a plain fixture, with no new field. What the tool does for it is what the other fixtures are owed.

const (
	// slowRepeat is the first wait before a trigger is repeated, and quickRepeat that for a tool which has just started.
	slowRepeat  = 2 * time.Second
	quickRepeat = 150 * time.Millisecond
	// quickRepeats is how many of those it takes to reach slowRepeat.
	quickRepeats = 4
)

// CreateControls shows that the tool is at work, and learns what it does for each family.
func (s *Scenario) CreateControls() {
	if s.Profile.Type == profile.Filter && s.running != nil && s.running.tool.Planter != nil {
		return // they go through later, in one stream with the batches
	}
	s.createControls(s.Timeout)
	// One exit before it has acted may be chance, as when a port was taken.
	if s.running != nil && s.running.tool.Dead() && !s.running.listens && s.running.again != nil && s.Predecessor == nil {
		s.running.again()
		s.createControls(s.Timeout)
	}
	s.endPhase()
	if s.running != nil {
		s.running.waiter.ForgetReaction() // that was the time that the tool takes to start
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
	if s.running == nil {
		return
	}
	// A tool may follow up a webhook's call, or a rejected write, a moment later.
	if slices.ContainsFunc(controls, func(f *Fixture) bool { return !f.progress().Acted }) {
		s.awaitQuietFor(s.quietPeriod())
	}
	// The watch on a custom resource takes a while to recover if the tool's conversion webhook was down.
	s.await(controls, func(f *Fixture) bool { return f.Places != nil && f.progress().Exists && !f.progress().Watched })
	if s.startUp == 0 {
		s.startUp = s.clock.Since(began)
	}
	s.canArise(result.Created)

	isAlive := s.isRunning()
	for _, control := range controls {
		switch family := control.family; {
		case family.response == untried && (isAlive || control.wasAnswered()):
			family.response = control.response()
		case family.response == doesItsJob && isAlive && !control.progress().Acted && !control.failedOnOurSide():
			s.toolStopped = true
			// A shorter wait proves nothing.
			if patience >= s.Timeout || !slices.Contains(overdue, control) {
				control.mark(record.Overdue, "")
			}
		}
	}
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

// failedOnOurSide says that a step of kubeskew's failed for no reason that the tool could have caused.
func (f *Fixture) failedOnOurSide() bool {
	failure := f.progress().Failure
	return failure != nil && failure.Cause == timeline.Unexplained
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

// tryNewControls tells a tool that skips some fixtures from one that has stopped. It says whether the tool still works.
func (s *Scenario) tryNewControls() bool {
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
	if s.Profile.RunsOnManifests() || s.running.tool.OneShot() {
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
	case f.isActing.Load():
		return true // a step of the profile is waiting for the tool
	case now.Acted:
		return false
	case f.isHandledThroughPods() && now.CaughtUp && now.Watched:
		return f.wantsPods()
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

// awaitResponseFor repeats the triggers that go unanswered. One is lost if the tool is not listening yet.
func (s *Scenario) awaitResponseFor(patience time.Duration, fixtures []*Fixture) (overdue []*Fixture) {
	if !s.isRunning() {
		return nil
	}
	noteAnswers := func() { s.running.listens = s.running.listens || slices.ContainsFunc(fixtures, (*Fixture).wasAnswered) }
	defer noteAnswers()

	reminders := 0
	limits := wait.For{Patience: patience, RemindAfter: slowRepeat, Remind: func() {
		noteAnswers()
		reminders++
		unanswered := those(fixtures, (*Fixture).needsReminder)
		if !s.running.listens && reminders <= quickRepeats {
			unanswered = unanswered[:min(1, len(unanswered))] // one is enough to find out when the tool listens
		}
		for _, f := range unanswered {
			s.recorder.withActivity(func(a *activity) { a.noteReminder(f.Name) })
			s.begin(f, (*Fixture).repeatTrigger)
		}
	}}
	if !s.running.listens {
		limits.RemindAfter = quickRepeat
	}
	return s.awaitFor(limits, fixtures, (*Fixture).isOwedResponse)
}

func (f *Fixture) needsReminder() bool {
	mayBeLost := !f.wasAnswered() || f.gaveUp(0)
	return len(f.repeatableSteps()) > 0 && !f.isActing.Load() && mayBeLost && f.isOwedResponse()
}

func (f *Fixture) repeatTrigger(ctx context.Context) error {
	f.mark(record.Retriggered, "")
	return f.triggerWith(ctx, f.repeatableSteps())
}

func (f *Fixture) wasAnswered() bool {
	now := f.progress()
	return now.Answered || now.Acted
}
