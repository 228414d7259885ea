package driver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
)

// work is something that is done to a fixture. It calls done once the tool has all that it needs.
type work func(ctx context.Context, f *Fixture, done func()) error

// begin does some work in the background, until stop.
func (r *trial) begin(f *Fixture, do work) (worked <-chan struct{}, stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var working sync.WaitGroup
	done := make(chan struct{})
	working.Go(func() {
		if err := do(ctx, f, func() { close(done) }); err != nil && ctx.Err() == nil && !errors.Is(err, errHalted) {
			r.recorder.Add(record.Event{Step: &record.Step{Fixture: f.Name, Action: record.Prepare, Began: r.recorder.Position(), Failure: r.failureOf(err)}})
		}
	})
	return done, func() {
		cancel()
		working.Wait()
	}
}

// follow does some work on a fixture, and waits until the tool has acted or been refused, and then gone quiet.
// It says whether the fixture settled.
func (r *trial) follow(f *Fixture, onInterest func(), do work) (settled bool) {
	worked, stop := r.begin(f, do)
	defer stop()
	if settled = r.watchOver(f, onInterest, worked); settled {
		f.mark(record.Settled, "")
	}
	return settled
}

// An ending is a reason to start the quiet period. A higher one restarts it.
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
	var triggered time.Time
	quietPeriod := r.quietPeriod()
	patience := time.NewTimer(r.job.Timeout)
	defer patience.Stop()

	for {
		now, changed := r.recorder.follow(f.Name)
		switch next := r.endingOf(f, now, worked == nil); {
		case now.Refused && len(f.checks) > 1:
			f.wasRefused = true
			return false
		case next > ended:
			r.recorder.advance(f.Name)
			ended, overdue, settling = next, false, time.After(quietPeriod)
			if worked == nil && f != f.life.control {
				r.reactions.note(f.Family, time.Since(triggered))
			}
		case now.Halted && !now.Refused:
			return false
		case overdue && (!now.Gone || now.Refused):
			// A fixture that is gone is about to be made again.
			return true
		}
		// Start the packs even if the tool acted only outside owns. Then rejudge works once the profile is fixed.
		if now.Acted && !now.Refused || now.Touched && ended == lastChanceMissed {
			onInterest()
		} else if now.Touched && interested == nil {
			interested = time.After(quietPeriod)
		}

		select {
		case <-changed:
		case <-worked:
			worked, triggered = nil, time.Now()
		case <-interested:
			if !now.Refused {
				onInterest()
			}
		case <-settling:
			if quiet := r.quietAround(f); quiet < quietPeriod {
				settling = time.After(max(quietPeriod-quiet, 10*time.Millisecond))
				continue
			}
			overdue, settling = true, nil
		case <-patience.C:
			// A rate-limited tool gets more time as long as it makes progress on other fixtures.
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

// attend does some work in a situation where the tool need not act, and waits until it has been quiet for as long as patience says.
// It returns false if the tool or the run ended first.
func (r *trial) attend(f *Fixture, do work, patience func(judge.Progress) time.Duration) bool {
	worked, stop := r.begin(f, do)
	defer stop()
	r.recorder.advance(f.Name)
	for {
		now, changed := r.recorder.follow(f.Name)
		var due <-chan time.Time
		if worked == nil || now.Halted || now.Waiting {
			wait := patience(now)
			if !now.CaughtUp || now.Waiting {
				wait = max(wait, r.job.Settle)
			}
			if wait -= r.quietAround(f); wait <= 0 {
				return true
			}
			due = time.After(max(wait, 10*time.Millisecond))
		}
		select {
		case <-changed:
		case <-due:
		case <-worked:
			worked = nil
			r.recorder.advance(f.Name)
		case <-r.running.Exited:
			return false
		case <-r.ctx.Done():
			return false
		}
	}
}

// quietAround is how long the tool has neither changed this fixture nor made progress on any other.
// The others count because a write to this one may still be queued. Endless changes stop counting at the timeout.
func (r *trial) quietAround(f *Fixture) time.Duration {
	idle, quiet := r.recorder.sinceAdvance()
	changes, unchanged, lull := r.recorder.sinceChange(f.Name)
	if !f.restless && unchanged < min(quiet, r.job.Settle) && (idle >= r.job.Timeout || changes > r.endlessChanges()) {
		f.restless = true
		f.mark(record.Restless, "")
	}
	if f.restless {
		return quiet
	}
	return lull
}

// endlessChanges is how many changes to one fixture count as endless.
// It allows for a tool that rewrites every fixture at each trigger.
func (t *Tool) endlessChanges() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return 30 + 3*len(t.fixtures)
}

func (t *Tool) quietPeriod() time.Duration {
	if _, isOnDemand := t.driver.(onDemand); isOnDemand {
		return 0 // its process has ended, so nothing more can come
	}
	return t.job.Settle
}
