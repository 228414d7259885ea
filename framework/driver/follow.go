package driver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
)

// follow does some work on a fixture and watches until the tool has acted or been refused, and then
// for the quiet period. It says whether that passed. The work calls done once the tool has all that it needs.
func (r *trial) follow(f *Fixture, onInterest func(), work func(ctx context.Context, f *Fixture, done func()) error) (settled bool) {
	ctx, stop := context.WithCancel(r.ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	worked := make(chan struct{})
	working.Go(func() {
		if err := work(ctx, f, func() { close(worked) }); err != nil && ctx.Err() == nil && !errors.Is(err, errHalted) {
			r.recorder.Add(record.Event{Step: &record.Step{Fixture: f.Name, Action: record.Prepare, Failure: r.failureOf(err)}})
		}
	})
	if settled = r.watchOver(f, onInterest, worked); settled {
		f.mark(record.Settled, "")
	}
	return settled
}

// An ending is a reason to begin the quiet period. A later one begins it anew.
type ending int

const (
	none ending = iota
	lastChanceMissed
	refused
	acted
)

func (r *trial) watchOver(f *Fixture, onInterest func(), worked <-chan struct{}) (settled bool) {
	var settling, interested <-chan time.Time
	var ended ending
	var overdue bool
	repeats, quietPeriod := 0, r.quietPeriod()
	patience := time.NewTimer(r.job.Timeout)
	defer patience.Stop()

	for {
		now, changed := r.recorder.follow(f.Name)
		switch next := r.endingOf(f, now, worked == nil); {
		case now.Refused && len(f.checks) > 1:
			r.split(f)
			return false
		case next > ended:
			r.recorder.advance()
			ended, overdue, settling = next, false, time.After(quietPeriod)
		case now.Halted && !now.Refused:
			return false
		case overdue && (!now.Gone || now.Refused):
			// A fixture that is gone is about to be made again.
			return true
		}
		// A tool that acts outside owns gets the packs too, so that a mended profile can be judged without a new run.
		if now.Acted && !now.Refused || now.Touched && ended == lastChanceMissed {
			onInterest()
		} else if now.Touched && interested == nil {
			interested = time.After(quietPeriod)
		}

		select {
		case <-changed:
		case <-worked:
			worked = nil
		case <-interested:
			if !now.Refused {
				onInterest()
			}
		case <-settling:
			// While the tool works through its queue, a second write to this fixture may be in it.
			if _, quiet := r.recorder.sinceAdvance(); quiet < quietPeriod {
				settling = time.After(max(quietPeriod-quiet, 10*time.Millisecond))
				continue
			}
			// A write that has begun to repeat is watched until it is plain whether it loops.
			earlier := repeats
			r.recorder.read(func(e *judge.Evidence) { repeats = e.UnprovenLoop(f.Name) })
			if overdue, settling = repeats <= earlier, nil; !overdue {
				settling = time.After(quietPeriod)
			}
		case <-patience.C:
			// A rate-limited tool has time as long as it is getting on with other fixtures.
			idle, quiet := r.recorder.sinceAdvance()
			if idle >= r.job.Timeout && settling == nil {
				return quiet >= quietPeriod && !now.Gone
			}
			patience.Reset(max(r.job.Timeout-idle, r.job.Settle, time.Second))
		case <-r.running.Exited:
			return false
		case <-r.ctx.Done():
			return false
		}
	}
}

func (r *trial) endingOf(f *Fixture, now judge.Progress, worked bool) ending {
	switch {
	case now.Acted && worked:
		return acted
	case now.Refused:
		return refused
	case worked && now.CaughtUp && r.driver.hasHadItsChance(f) && len(f.repeatable()) == 0:
		return lastChanceMissed
	}
	return none
}

func (t *Tool) quietPeriod() time.Duration {
	if _, isOffline := t.driver.(offline); isOffline {
		return 0 // its process has ended, so nothing more can come
	}
	return t.job.Settle
}
