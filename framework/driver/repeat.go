package driver

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// The first waits before a trigger is repeated. Each later one is twice as long.
const (
	quickRepeat = 150 * time.Millisecond
	slowRepeat  = 2 * time.Second
)

// A pace decides how often to repeat triggers, for one start of the tool.
// A trigger is lost if the tool is not listening yet, but needless repeats fill its queue.
type pace struct {
	// scouted says that one control is already repeating quickly, so that the others need not.
	scouted atomic.Bool
	// listening is done once the tool has answered a trigger, and reaction is how long that took.
	listening context.Context
	hear      context.CancelFunc
	reaction  atomic.Int64
}

func newPace() *pace {
	p := &pace{}
	p.listening, p.hear = context.WithCancel(context.Background())
	return p
}

// repeatTrigger repeats the steps that use ${attempt} until the tool's first write.
// One that met a conflict or a busy server does not count: the tool may have given up on it.
func (f *Fixture) repeatTrigger(ctx context.Context) error {
	steps, p, began := f.repeatable(), f.tool.pace, time.Now()
	if len(steps) == 0 {
		return nil
	}
	// A control may have been triggered too early, so it gets one quick repeat once the tool listens.
	delay, owedQuick := slowRepeat, len(f.checks) == 0
	if owedQuick && !p.scouted.Swap(true) {
		delay = quickRepeat
	}
	for {
		listens := p.listening.Err() != nil
		if listens && owedQuick {
			delay = quickRepeat
		} else if listens {
			delay = max(delay, slowRepeat, 2*time.Duration(p.reaction.Load()))
		}
		delay = min(delay, max(f.job.Timeout/4, slowRepeat))
		if f.awaitAnswer(ctx, delay, !listens) {
			p.reaction.CompareAndSwap(0, int64(time.Since(began)))
			p.hear()
			return nil
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		// A tool that is getting on with other fixtures may have this one in its queue.
		if idle, _ := f.tool.recorder.sinceAdvance(); p.listening.Err() != nil && (!listens || idle < delay) {
			continue
		}
		if err := f.trigger(ctx, steps); err != nil {
			return err
		}
		delay, owedQuick = 2*delay, owedQuick && !listens
	}
}

func (f *Fixture) awaitAnswer(ctx context.Context, limit time.Duration, untilToolListens bool) (answered bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if untilToolListens {
		defer context.AfterFunc(f.tool.pace.listening, cancel)()
	}
	return f.await(ctx, func(now judge.Progress) bool { return now.Wrote && !now.MayRetry || now.Acted || now.Gone }) == nil
}

func (f *Fixture) repeatable() []profile.Step {
	return slices.DeleteFunc(slices.Clone(f.scenario.Trigger), func(step profile.Step) bool { return !profile.Mentions(step, "attempt") })
}
