package driver

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// tries is how often a write, or a run of a tool that acts once, is tried when the error may pass.
const tries = 3

// errHalted ends a fixture's action. The recording says why.
var errHalted = errors.New("a step has failed")

// step does one thing for the fixture, and records how it ended.
func (f *Fixture) step(ctx context.Context, action record.Action, do func(*record.Step) error) error {
	s := f.scenario
	for try := 1; !f.progress().Halted; try++ {
		step := &record.Step{Fixture: f.Name, Action: action, Began: s.recorder.Position()}
		err := do(step)
		// A step that ends with the tool is on record, as it may be what ended the tool.
		if err != nil && ctx.Err() != nil && !s.running.tool.Dead() {
			return ctx.Err()
		}
		if action != record.Baseline && action != record.Prepare {
			s.running.tool.AwaitAdmissions(ctx)
		}
		callFailed := ask(s.recorder, func(log *timeline.Log) bool { return log.CallFailed(f.Name, step.Began) })
		if callFailed {
			// If the tool crashed, its connection fails before its process is seen to exit.
			s.pause(ctx, time.Duration(try)*100*time.Millisecond)
		}
		mayPass := callFailed || action == record.RunTool && f.gaveUp(step.Began)
		if err != nil && mayPass && try < tries && !s.running.tool.Dead() {
			continue
		}
		if errors.Is(err, context.Canceled) && !callFailed {
			return err
		}
		step.Failure = failureOf(err)
		step.ToolDown = s.running.tool.Dead()
		s.recorder.Add(record.Event{Step: step})
		if !f.progress().Halted {
			return nil
		}
	}
	return errHalted
}

func failureOf(err error) record.Failure {
	if err == nil {
		return record.Failure{}
	}
	failure := record.Failure{Error: cmp.Or(err.Error(), "it failed"), TimedOut: errors.Is(err, context.DeadlineExceeded)}
	_, exited := errors.AsType[*exec.ExitError](err)
	failure.Exited = exited && !failure.TimedOut
	var rejection apierrors.APIStatus
	if errors.As(err, &rejection) {
		failure.Status = new(rejection.Status())
	}
	return failure
}

func (s *Scenario) takeSlot() (release func()) {
	s.slots <- struct{}{}
	return func() { <-s.slots }
}

func (s *Scenario) pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-s.clock.After(duration):
	}
}

// waitForTool is for a step that cannot go on until the tool has done something.
// The phase decides how long that may take, and cancels the step then.
func (f *Fixture) waitForTool(what string, wait func() error) error {
	f.mark(record.Waiting, what)
	f.isWaiting.Store(true)
	err := wait()
	f.isWaiting.Store(false)
	if err == nil {
		f.mark(record.Waiting, "")
		f.scenario.recorder.withActivity(func(a *activity) { a.notePrompt(f.Name) })
	}
	return err
}
