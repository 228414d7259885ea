package driver

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// cacheLag lets an edit reach the tool's cache before its trigger does.
const cacheLag = 200 * time.Millisecond

// A life is the state that one family's fixtures share as they are edited and deleted.
// The control goes first, and the others wait for the tool to do what it did for the control.
type life struct {
	control *Fixture
	// edited says that the family's fixtures get edited. Only one of a tool's cases needs that.
	edited bool
	// rounds are the two edits: first values are changed, then removed.
	rounds [2]round
	// over is closed once the control has been deleted, or will not be.
	over chan struct{}
}

// A round's fields are set once led is closed.
type round struct {
	led chan struct{}
	// tried says that the control was edited, and followed that its child got the edit. nudged says that an old field had to change too.
	tried, followed, nudged bool
}

func newLife(control *Fixture, edited bool) *life {
	return &life{control: control, edited: edited, rounds: [2]round{{led: make(chan struct{})}, {led: make(chan struct{})}}, over: make(chan struct{})}
}

func (r *trial) await(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	case <-r.ctx.Done():
		return false
	}
}

// lead edits and then deletes a control. able says that the tool did its job on it.
func (r *trial) lead(f *Fixture, able bool) {
	l := f.life
	defer close(l.over)
	first, second := fixtures.ControlEdits(f.kind, f.built.Object)
	for i, edits := range [][]fixtures.Edit{first, second} {
		round := &l.rounds[i]
		round.tried = able && l.edited
		// With no child and no webhook there is nothing to compare.
		if round.tried && (len(edits) > 0 || f.Places != nil) && (f.progress().MadeChild || len(r.running.Webhooks) > 0) {
			untilArrived := func(now judge.Progress) time.Duration {
				if now.Arrived || !now.MadeChild {
					return 0
				}
				return r.pauseFor(f, now)
			}
			f.mark(record.Entered, string(result.Edited))
			round.nudged = l.rounds[0].nudged
			r.attend(f, editing(edits, round.nudged), untilArrived)
			// Some operators look for a change only in the fields that they know of.
			if now := f.progress(); !now.Arrived && !now.Halted && !round.nudged && f.Places != nil {
				round.nudged = true
				r.attend(f, editing(nil, true), untilArrived)
			}
			round.followed = f.progress().Arrived
		}
		close(round.led)
	}
	if able {
		r.remove(f, func(now judge.Progress) time.Duration {
			if now.Deleted && !now.Held && now.CaughtUp {
				return 0
			}
			return r.pauseFor(f, now)
		})
	}
}

// edit changes the new fields of a pack, and then removes them. The tool is triggered each time.
func (r *trial) edit(f *Fixture) {
	if !slices.ContainsFunc(f.checks, isForLife) {
		return
	}
	changes, removals := fixtures.Edits(f.kind, f.built.Object)
	for i, edits := range [][]fixtures.Edit{changes, removals} {
		round := &f.life.rounds[i]
		if !r.await(round.led) || !round.tried || f.progress().Deleted || len(edits) == 0 && (i > 0 || len(f.scenario.Trigger) == 0) {
			continue
		}
		f.mark(record.Entered, string(result.Edited))
		usual := func(now judge.Progress) time.Duration { return r.pauseFor(f, now) }
		watched := r.attend(f, editing(edits, round.nudged), usual)
		// The tool may have answered from a cache that lacked the edit, or be waiting for a step that stands in for a controller.
		if watched && round.followed && f.progress().Behind {
			watched = r.attend(f, editing(nil, false), func(now judge.Progress) time.Duration {
				if now.Behind && !now.Arrived && !now.Stuck {
					return r.job.Timeout
				}
				return usual(now)
			})
		}
		if now := f.progress(); watched && round.followed && now.Behind && !now.Halted {
			f.mark(record.Overdue, "")
			return
		}
	}
}

func editing(edits []fixtures.Edit, withUpdate bool) work {
	return func(ctx context.Context, f *Fixture, done func()) error {
		defer done()
		if withUpdate {
			edits = slices.Concat(edits, f.update())
		}
		if err := f.edit(ctx, edits); err != nil {
			return err
		}
		if len(edits) > 0 && len(f.scenario.Trigger) > 0 {
			pause(ctx, cacheLag)
		}
		return f.Trigger(ctx)
	}
}

// live takes an extra fixture through its situation, and then deletes it.
func (r *trial) live(f *Fixture) {
	do := r.provoke
	if f.Situation == result.Existing {
		// First see what the tool does by itself at start-up, and only then trigger it.
		f.mark(record.Triggered, "")
		if do = func(_ context.Context, _ *Fixture, done func()) error { done(); return nil }; len(f.scenario.Trigger) > 0 {
			r.attend(f, do, func(now judge.Progress) time.Duration { return r.pauseFor(f, now) })
			f.mark(record.Entered, string(result.Existing))
			do = editing(nil, false)
		}
	}
	watched := r.attend(f, do, func(now judge.Progress) time.Duration {
		switch pause := r.pauseFor(f, now); {
		case pause > 0 && !now.Wrote && !now.Halted && f.Situation == result.Conflict:
			return r.job.Timeout // the tool wrote to its control, so this one is still in its queue
		case now.MayRetry, !now.Wrote && f.Situation == result.Existing && len(f.scenario.Trigger) > 0:
			return 3 * pause
		default:
			return pause
		}
	})
	if !watched || !f.created || f.progress().Deleted || !r.await(f.life.over) {
		return
	}
	// Check the control each time: the request that removed its finalizer may be recorded after the watch showed it gone.
	isOwed := func(now judge.Progress) bool { return now.Held && f.life.control.progress().Released }
	watched = r.remove(f, func(now judge.Progress) time.Duration {
		if isOwed(now) && !now.Stuck {
			return r.job.Timeout
		}
		return r.pauseFor(f, now)
	})
	if watched && isOwed(f.progress()) {
		f.mark(record.Overdue, "")
	}
}

func (r *trial) remove(f *Fixture, patience func(judge.Progress) time.Duration) bool {
	f.mark(record.Entered, string(result.Deleted))
	return r.attend(f, func(ctx context.Context, f *Fixture, done func()) error {
		defer done()
		err := f.step(ctx, record.Write, func(*record.Step) error {
			defer r.takeSlot()()
			return f.api(f.Resource).Delete(ctx, f.storedAs, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)})
		})
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, r.job.Settle)
		defer cancel()
		_ = f.await(ctx, func(now judge.Progress) bool { return now.Deleted }) // the watch shows it a moment later
		return nil
	}, patience)
}
