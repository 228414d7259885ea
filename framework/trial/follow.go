package trial

import (
	"context"
	"errors"
	"time"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// start exercises a subject in the background, and calls onActed once the tool has done its job on it.
func (s *Session) start(ctx context.Context, sub *subject, onActed func()) {
	s.running.Go(func() {
		acting, stop := context.WithCancel(ctx)
		defer stop()
		done := make(chan struct{})
		go func() {
			defer close(done)
			s.provoke(acting, sub)
		}()
		s.follow(ctx, sub, onActed)
		stop()
		<-done
	})
}

// provoke creates the fixture and triggers the tool.
func (s *Session) provoke(ctx context.Context, sub *subject) {
	err := s.create(ctx, sub)
	if err == nil {
		err = s.trigger(ctx, sub)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	sub.change(func() {
		if !errors.As(err, &sub.refusal) && !errors.As(err, &sub.trouble) {
			sub.trouble = inconclusive(result.Harness, "%v", err)
		}
	})
}

// Error lets a step of an exercise end with a refusal.
func (r *Refusal) Error() string { return r.Message }

// follow waits until the tool has acted or been refused, and then for the quiet period.
func (s *Session) follow(ctx context.Context, sub *subject, onActed func()) {
	var settling <-chan time.Time
	var acted, overdue bool
	repeats := 0
	patience := time.NewTimer(s.job.Timeout)
	defer patience.Stop()

	for {
		changed := sub.nextChange()
		now, troubled := sub.state(), sub.troubled()
		switch {
		case now.refused() && len(sub.checks) > 1:
			s.advance()
			s.split(ctx, sub, now.refusal)
			return
		case now.acted && !acted, now.refused() && settling == nil && !overdue:
			s.advance()
			acted, overdue, settling = now.acted, false, time.After(s.quietPeriod())
		case troubled && !now.refused():
			return
		case overdue && (!now.gone || now.refused()):
			// A fixture that is gone is about to be made again.
			sub.change(func() { sub.settled = true })
			return
		}
		if onActed != nil && now.acted && !now.refused() {
			onActed()
			onActed = nil
		}

		select {
		case <-changed:
		case <-settling:
			// While the tool works through its queue, a second write to this fixture may be in it.
			if left := s.quietPeriod() - s.tracker.clock.quiet(); left > 0 {
				settling = time.After(max(left, 10*time.Millisecond))
				continue
			}
			// A write that has begun to repeat is watched until it is plain whether it loops.
			if loop := sub.longestLoop(); loop.repeats > repeats && !loop.proven() {
				repeats, settling = loop.repeats, time.After(s.quietPeriod())
			} else {
				overdue, settling = true, nil
			}
		case <-patience.C:
			// A rate-limited tool has time as long as it is getting on with other fixtures.
			left := s.job.Timeout - s.idle()
			if left <= 0 && settling == nil {
				return
			}
			patience.Reset(max(left, s.job.Settle, time.Second))
		case <-s.rig.exited:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (s *Session) quietPeriod() time.Duration {
	if s.job.Profile.Type == profile.Filter {
		return 0 // its process has ended, so nothing more can come
	}
	return s.job.Settle
}

func (s *subject) troubled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble != nil
}

func (s *Session) split(ctx context.Context, sub *subject, refusal *Refusal) {
	pieces, err := s.newSubjects(sub.Family, sub.partition(refusal))
	sub.change(func() {
		if sub.pieces = pieces; err != nil {
			sub.trouble = inconclusive(result.Harness, "%v", err)
		}
	})
	for _, piece := range pieces {
		s.start(ctx, piece, nil)
	}
}
