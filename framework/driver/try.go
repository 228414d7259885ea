package driver

import (
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// One call of Try may take this many timeouts, however many packs get split.
const timeoutsPerTry = 20

// An Act is something that happens to a fixture after the tool has done its job on it.
type Act func(context.Context, *Fixture) error

// A trial is one call of Try.
type trial struct {
	*Tool
	ctx       context.Context
	checks    []*fixtures.Check
	acts      []Act
	wholeLife bool
	podOwner  func() (metav1.OwnerReference, error)
	following sync.WaitGroup
	reactions reactions
}

// Try puts the tool to work on each family: first on a control, then on packs with those of the checks that apply.
// Each fixture is watched for the quiet period, and again after each act. A pack that is refused or skipped is split.
func (t *Tool) Try(families []plan.Family, checks []*fixtures.Check, acts ...Act) {
	for again := true; again; again = t.restartAfterFalseStart() {
		(&trial{Tool: t, checks: checks, acts: acts}).run(families)
	}
}

// TryWholeLife is Try, with the situations that follow an object's creation: it is edited, meets a conflict, and is deleted.
func (t *Tool) TryWholeLife(families []plan.Family, checks []*fixtures.Check) {
	_, isOnDemand := t.driver.(onDemand)
	for again := true; again; again = t.restartAfterFalseStart() {
		(&trial{Tool: t, checks: checks, wholeLife: !isOnDemand}).run(families)
	}
}

func (r *trial) run(families []plan.Family) {
	t := r.Tool
	if t.running == nil {
		t.fail(errors.New("the spec did not start the tool"))
	}
	var groups [][]*Fixture
	for _, family := range families {
		if !t.serves(family) || !t.admits(family) {
			continue
		}
		for _, control := range t.enrol(record.Fixture{Family: family}, nil) {
			t.controls[family] = control
			groups = append(groups, append([]*Fixture{control}, t.enrol(record.Fixture{Family: family}, t.packs(family, r.checks)...)...))
		}
	}
	all, progress := slices.Concat(groups...), "testing"
	if t.watch(all); t.planted {
		progress = "testing future fields"
	}
	r.conduct(progress, func(r *trial) {
		if feeder, isOffline := t.driver.(offline); isOffline {
			// Users feed all their manifests through in one stream.
			feeder.feed(r.ctx, t, true, all...)
		}
		for _, group := range groups {
			r.startFamily(group[0], group[1:])
		}
	})
}

// conduct calls start, and waits for all the work that it begins. Meanwhile it runs the quiet clock.
func (r *trial) conduct(progress string, start func(*trial)) {
	t := r.Tool
	if t.ctx.Err() != nil {
		return
	}
	t.namespace.Progress(progress)
	ctx, cancel := context.WithTimeout(t.ctx, timeoutsPerTry*t.job.Timeout+4*t.job.Settle)
	var clock sync.WaitGroup
	defer clock.Wait()
	defer cancel()
	clock.Go(func() { t.keepTime(ctx) })

	t.recorder.advance()
	r.ctx, r.podOwner = ctx, sync.OnceValues(func() (metav1.OwnerReference, error) { return t.createPodOwner(ctx) })
	start(r)
	r.following.Wait()

	// If a write has begun to repeat, keep watching until it stops or is proven to be a loop.
	for earlier, repeats := 0, 0; ctx.Err() == nil; earlier = repeats {
		if t.recorder.read(func(e *judge.Evidence) { repeats = e.UnprovenLoops() }); repeats <= earlier {
			break
		}
		pause(ctx, t.quietPeriod())
	}
}

func (r *trial) startFamily(control *Fixture, packs []*Fixture) {
	family, operations := control.Family, r.job.Operations(control.Family)
	control.life = newLife(control, !family.OptedOut && family.Operation == operations[len(operations)-1])
	// The packs start once the tool has reacted to their control, which shows that it is up.
	onInterest := sync.OnceFunc(func() {
		r.startPacks(control.life, packs)
		if !r.wholeLife || family.OptedOut {
			return
		}
		extras := slices.DeleteFunc(slices.Clone(r.early), func(f *Fixture) bool { return f.Family != family || f.Situation != result.Existing || !f.created })
		if control.life.edited && control.progress().Wrote && !r.job.Installed {
			extras = append(extras, r.extras(family, r.checks, record.Fixture{Situation: result.Conflict})...)
		}
		// The edits remove the packs' new fields, so make an extra that still has them when it is deleted.
		if len(extras) == 0 && family.Operation == operations[0] {
			extras = r.extras(family, r.checks, record.Fixture{Situation: result.Created})
		}
		if family.Operation == operations[0] {
			extras = append(extras, r.ownedPods(family)...)
		}
		for _, f := range extras {
			f.life = control.life
			r.following.Go(func() { r.live(f) })
		}
	})
	r.following.Go(func() {
		able := r.create(control, onInterest)
		// The control of a sampled kind is a sample too, so start the others even if it failed.
		if now := control.progress(); control.kind.Sampled && (now.Touched || now.Refused) {
			onInterest()
		}
		if r.wholeLife {
			r.lead(control, able && !family.OptedOut)
		}
	})
}

func (t *Tool) packs(family plan.Family, checks []*fixtures.Check) [][]*fixtures.Check {
	return judge.Packs(t.job, family, slices.DeleteFunc(t.job.FieldChecks(family)[1:], func(check *fixtures.Check) bool { return !slices.Contains(checks, check) }))
}

// enrol makes one fixture for each group of checks.
func (t *Tool) enrol(like record.Fixture, groups ...[]*fixtures.Check) (all []*Fixture) {
	for i := 0; i < len(groups) && t.ctx.Err() == nil; i++ {
		f, err := t.newFixture(like, groups[i])
		if t.fail(err); f != nil {
			all = append(all, f)
		}
	}
	return all
}

// keepTime advances the quiet clock each time the server answers, even with an error.
func (t *Tool) keepTime(ctx context.Context) {
	wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		_, _ = t.namespace.Core.Namespaces().Get(ctx, t.namespace.Name, metav1.GetOptions{})
		t.recorder.beat()
	}, beatInterval)
}

func (r *trial) startPacks(l *life, packs []*Fixture) {
	for _, f := range packs {
		f.life = l
		r.following.Go(func() {
			able := r.create(f, func() {})
			// A tool that has done its job on the control, and never on a pack, may be skipping it for one field.
			now, control := f.progress(), l.control.progress()
			skipped := !now.Acted && !now.Halted && !now.Gone && control.Acted && !r.running.Dead() && r.ctx.Err() == nil
			if len(f.checks) > 1 && (f.wasRefused || skipped) {
				r.split(f)
			} else if able && r.wholeLife {
				r.edit(f)
			}
		})
	}
}

// create takes a fixture through its creation and the spec's acts. It says whether the tool did its job, and the fixture is still there.
func (r *trial) create(f *Fixture, onInterest func()) (able bool) {
	isAble := func(settled bool) bool {
		now := f.progress()
		return settled && now.Acted && !now.Refused && !now.Deleted
	}
	able = isAble(r.follow(f, onInterest, r.provoke))
	for i := 0; able && i < len(r.acts); i++ {
		f.mark(record.Resumed, "")
		able = isAble(r.follow(f, onInterest, func(ctx context.Context, f *Fixture, done func()) error {
			defer done()
			return r.acts[i](ctx, f)
		}))
	}
	return able
}

// provoke creates the fixture and triggers the tool.
func (r *trial) provoke(ctx context.Context, f *Fixture, done func()) error {
	if err := f.run(ctx, record.Prepare, f.scenario.Given...); err != nil {
		return err
	}
	if err := r.driver.present(ctx, f); err != nil {
		return err
	}
	return f.triggerUntilWritten(ctx, done)
}

func (r *trial) split(pack *Fixture) {
	var pieces [][]string
	r.recorder.read(func(e *judge.Evidence) { pieces = e.Split(pack.Name) })
	groups := make([][]*fixtures.Check, len(pieces))
	for i, ids := range pieces {
		groups[i] = slices.DeleteFunc(slices.Clone(pack.checks), func(check *fixtures.Check) bool { return !slices.Contains(ids, check.ID) })
	}
	r.recorder.advance()
	r.startPacks(pack.life, r.enrol(record.Fixture{Family: pack.Family, SplitFrom: pack.Name}, groups...))
}
