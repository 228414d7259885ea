package trial

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// The waits before a trigger is repeated. Once a control has passed the tool is
// known to be listening, and a repeat would mostly add to its queue.
const (
	firstRepeat     = 150 * time.Millisecond
	firstPackRepeat = 2 * time.Second
	longestRepeat   = 4 * time.Second
)

// trigger runs every step, then repeats those that use ${attempt} until the tool's first write.
// One that met a conflict or a busy server does not count: the tool may have given up on it.
func (s *Session) trigger(ctx context.Context, sub *subject) error {
	var repeatable []profile.Step
	sub.vars["attempt"] = "1"
	for _, step := range sub.scenario.Trigger {
		if err := s.triggerStep(ctx, sub, step); err != nil {
			return err
		}
		if profile.Mentions(step, "attempt") {
			repeatable = append(repeatable, step)
		}
	}
	sub.change(func() { sub.triggered = true })
	if len(repeatable) == 0 {
		return s.concludeIfSynchronous(ctx, sub)
	}

	delay := firstRepeat
	if len(sub.checks) > 0 {
		delay = firstPackRepeat
	}
	for attempt := 2; ; attempt++ {
		pause(ctx, delay)
		if now := sub.state(); now.touched && !sub.lastWriteMayBeRetried() || now.acted || now.gone || ctx.Err() != nil {
			return ctx.Err()
		}
		if len(sub.checks) > 0 && s.idle() < delay {
			continue
		}
		sub.vars["attempt"] = strconv.Itoa(attempt)
		sub.change(func() { sub.retriggered++ })
		for _, step := range repeatable {
			if err := s.triggerStep(ctx, sub, step); err != nil {
				return err
			}
		}
		delay = min(delay*3/2, longestRepeat)
	}
}

// concludeIfSynchronous spares the timeout where the tool has had its only chance to act.
func (s *Session) concludeIfSynchronous(ctx context.Context, sub *subject) error {
	webhookOnly := sub.toolType == profile.Webhook && len(sub.children)+len(sub.actedWhen) == 0
	if !webhookOnly && sub.toolType != profile.Filter && !s.rig.oneShot() {
		return nil
	}
	if err := sub.await(ctx, sub.caughtUp); err != nil {
		return err
	}
	if now := sub.state(); now.acted || now.refused() {
		return nil
	}
	pause(ctx, s.quietPeriod())
	if sub.state().acted {
		return nil
	}
	return errSilent
}

// errSilent ends the wait for a tool that will not act. The evidence says the rest.
var errSilent = &Finding{Outcome: result.Inconclusive, Reason: result.NeverActed}

// caughtUp says whether the watch has shown every write that we know of.
func (s *subject) caughtUp() bool {
	var newest, seen uint64
	for version := range s.ourVersions {
		newest = max(newest, versionNumber(version))
	}
	for version := range s.writeOf {
		newest = max(newest, versionNumber(version))
	}
	for _, h := range s.histories() {
		for _, rev := range h.revisions {
			seen = max(seen, versionNumber(rev.version))
		}
	}
	return seen >= newest
}

func (s *Session) triggerStep(ctx context.Context, sub *subject, step profile.Step) error {
	if profile.Mentions(step, "fixture") {
		stored, err := s.api(sub.resource).Get(ctx, sub.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		sub.vars["fixture"] = stored.Object
	}
	err := s.throughAdmission(ctx, sub, func() error { return s.step(ctx, sub, step) })
	for try := 1; err != nil && step.Exec != nil && sub.lastWriteMayBeRetried(); try++ {
		if try == tries {
			return inconclusive(result.NeverActed, "the tool's write kept meeting a conflict or a busy server: %v", err)
		}
		err = s.throughAdmission(ctx, sub, func() error { return s.step(ctx, sub, step) })
	}

	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case step.Exec == nil || !s.rig.oneShot() || !errors.As(err, &exit) || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("trigger: %w", err)
	case sub.state().refused():
		return nil // the server's own words say more than the tool's
	}
	return &Refusal{Reason: result.Blocked, Message: err.Error()}
}

func (s *subject) lastWriteMayBeRetried() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.writes) == 0 {
		return false
	}
	code := s.writes[len(s.writes)-1].Code
	return code == http.StatusConflict || code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
}

func (s *Session) step(ctx context.Context, sub *subject, step profile.Step) error {
	step, err := profile.Expand(step, sub.vars)
	if err != nil {
		return err
	}
	if step.Patch != nil {
		if err := s.lab.mayPatch(ctx, step.Patch.Target); err != nil {
			return err
		}
	}
	if step.Exec != nil {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
	}
	// A wait lasts as long as the subject is followed.
	if step.WaitFor == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.job.Timeout)
		defer cancel()
	} else {
		sub.change(func() { sub.waitingFor = step.WaitFor })
	}
	written, err := s.rig.steps.Run(ctx, step, profile.Target{APIVersion: sub.object.GetAPIVersion(), Kind: sub.object.GetKind(), Name: sub.name})
	if err != nil {
		return errors.Join(err, ctx.Err())
	}
	if step.WaitFor != nil {
		sub.change(func() { sub.waitingFor = nil })
		s.advance()
	}
	if object := written.Object; object != nil && object.GetName() == sub.name && object.GetKind() == sub.object.GetKind() {
		sub.ours(object, written.Asked)
	}
	return nil
}
