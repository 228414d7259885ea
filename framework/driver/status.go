package driver

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// errChoked ends a round early, without marking the recording as broken.
var errChoked = errors.New("the tool has stopped at an unknown field")

// A statusGroup is one family's share of a round. Its control has no status, and is made while the tool runs.
type statusGroup struct {
	control *Fixture
	placed  []*Fixture
}

// TryWithStatus puts a round's fixtures in place, each with its status, starts the tool, and triggers it for each.
func (t *Tool) TryWithStatus(round judge.Round) {
	for _, family := range round.Idle {
		t.recorder.Add(record.Event{Skip: &record.Skip{Kind: family.Kind, Family: &family, Why: record.ToolIdle}})
	}
	if len(round.Packs) == 0 {
		return
	}
	t.isRound = true
	if round.Choked {
		defer t.giveUpOnceChoked()()
	}
	var groups []statusGroup
	enrol := func(toolIsUp bool) {
		for _, family := range t.job.Families() {
			if round.Packs[family] != nil && t.controls[family] == nil && (toolIsUp || t.canPrecedeTool(family)) && t.admits(family) {
				groups = append(groups, t.placeWithStatus(family, round)...)
			}
		}
	}
	t.beforeStart = sync.OnceFunc(func() { enrol(false) })
	if t.Start(); t.ctx.Err() != nil {
		return
	}
	enrol(true)
	(&trial{Tool: t}).conduct("testing status", func(r *trial) {
		for _, group := range groups {
			r.startWithStatus(group)
		}
	})
}

func (t *Tool) placeWithStatus(family plan.Family, round judge.Round) (groups []statusGroup) {
	for _, control := range t.enrol(record.Fixture{Family: family}, nil) {
		t.controls[family] = control
		placed := t.enrol(record.Fixture{Family: family, WithStatus: true}, round.Packs[family]...)
		withNewFields := slices.DeleteFunc(slices.Clone(round.Packs[family]), func(pack []*fixtures.Check) bool { return pack[0].IsControl() })
		for _, situation := range round.Extras {
			placed = append(placed, t.enrol(record.Fixture{Family: family, WithStatus: true, Situation: situation}, withNewFields...)...)
		}
		t.place(placed, func(f *Fixture) error { return f.storeWithoutTool(t.ctx, forReal) })
		groups = append(groups, statusGroup{control, placed})
	}
	return groups
}

// giveUpOnceChoked ends the recording when the tool has named an unknown field, and then done nothing for the quiet period.
func (t *Tool) giveUpOnceChoked() (stop func()) {
	ctx, cancel := context.WithCancel(t.ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for choked := false; ctx.Err() == nil; pause(ctx, t.job.Settle+beatInterval) {
			was := choked
			t.recorder.read(func(e *judge.Evidence) { choked = e.Choked() })
			if idle, _ := t.recorder.sinceAdvance(); was && choked && idle > t.job.Settle+longestBeat {
				t.recorder.abort(errChoked)
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func (r *trial) startWithStatus(group statusGroup) {
	l := newLife(group.control, false)
	group.control.life = l
	start := sync.OnceFunc(func() {
		for _, f := range group.placed {
			if f.life = l; f.created && f.Situation != result.Bystander {
				r.following.Go(func() { r.meetWithStatus(f, group.placed[0]) })
			}
		}
	})
	r.following.Go(func() {
		// A webhook that is only for the status is not called for the control.
		if r.create(group.control, start); group.control.progress().Halted {
			start()
		}
	})
}

// meetWithStatus triggers the tool for a fixture with a status.
// It waits the full timeout only if the tool acted on the reference, whose status has no new field.
func (r *trial) meetWithStatus(f, reference *Fixture) {
	watched := r.attend(f, func(ctx context.Context, f *Fixture, done func()) error {
		if len(r.running.Webhooks) > 0 {
			if err := errors.Join(f.dropBypassLabel(ctx), f.writeStatusAgain(ctx)); err != nil {
				return err
			}
		}
		return f.triggerUntilWritten(ctx, done)
	}, func(now judge.Progress) time.Duration {
		switch pause := r.pauseFor(f, now); {
		case pause == 0, now.Halted, now.Refused, now.Acted, now.Wrote && !now.MayRetry && f.Situation != "":
			return pause
		case reference.progress().Acted && f.Situation == "":
			return r.job.Timeout
		default:
			return 3 * pause
		}
	})
	if !watched {
		return
	}
	// Only a finalizer gives the tool a chance to write to a deleted object.
	if f.mark(record.Settled, ""); f.progress().HasFinalizers {
		r.remove(f, func(now judge.Progress) time.Duration {
			if now.Deleted && !now.Held && now.CaughtUp {
				return 0
			}
			return r.pauseFor(f, now)
		})
	}
}
