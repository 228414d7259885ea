package driver

import (
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// One call of Try may take this many timeouts, however many packs get split.
const timeoutsPerTry = 20

// An Act is something that happens to a fixture after the tool has done its job on it.
type Act func(context.Context, *Fixture) error

// A trial is one call of Try.
type trial struct {
	*Tool
	ctx       context.Context
	acts      []Act
	following sync.WaitGroup
}

// Try puts the tool to work on each family: first on a control, then on packs with those of the checks that apply.
// Each fixture is watched for the quiet period, and again after each act. A pack that is refused is split.
func (t *Tool) Try(families []plan.Family, checks []*fixtures.Check, acts ...Act) {
	if t.running == nil {
		t.fail(errors.New("the spec did not start the tool"))
	}
	groups := make([][]*Fixture, len(families))
	for i, family := range families {
		groups[i] = t.enrol(family, append([][]*fixtures.Check{nil}, t.packs(family, checks)...), "")
	}
	all := slices.Concat(groups...)
	if t.watch(all); t.ctx.Err() != nil {
		return
	}
	if t.planted {
		t.namespace.Progress("testing future fields")
	} else {
		t.namespace.Progress("testing")
	}
	ctx, cancel := context.WithTimeout(t.ctx, timeoutsPerTry*t.job.Timeout+t.job.Settle)
	var clock sync.WaitGroup
	defer clock.Wait()
	defer cancel()
	clock.Go(func() { t.keepTime(ctx) })

	t.recorder.advance()
	if feeder, isOffline := t.driver.(offline); isOffline {
		// Users feed all their manifests through in one stream.
		feeder.feed(ctx, t, true, all...)
	}
	run := &trial{Tool: t, ctx: ctx, acts: acts}
	for _, group := range groups {
		// The packs wait for their control, which shows that the tool is up and takes an interest.
		run.start(group[0], sync.OnceFunc(func() { run.startAll(group[1:]) }))
	}
	run.following.Wait()
}

func (t *Tool) packs(family plan.Family, checks []*fixtures.Check) (packs [][]*fixtures.Check) {
	var shared []*fixtures.Check
	kind := family.FixtureKind()
	for _, check := range t.job.FieldChecks(kind)[1:] {
		switch {
		case !slices.Contains(checks, check) || judge.Inapplicable(t.job, kind, check) != nil:
		case plan.IsOwn(check.ID):
			packs = append(packs, []*fixtures.Check{check})
		default:
			shared = append(shared, check)
		}
	}
	return append(fixtures.Pack(kind, t.job.Server(), shared), packs...)
}

// enrol makes one fixture for each group of checks.
func (t *Tool) enrol(family plan.Family, groups [][]*fixtures.Check, splitFrom string) (all []*Fixture) {
	for i := 0; i < len(groups) && t.ctx.Err() == nil; i++ {
		f, err := t.newFixture(family, groups[i], splitFrom)
		if t.fail(err); err == nil {
			all = append(all, f)
		}
	}
	return all
}

// watch follows the resources of these fixtures and of their children.
func (t *Tool) watch(all []*Fixture) {
	if _, isOffline := t.driver.(offline); isOffline {
		return
	}
	for _, f := range all {
		t.namespace.Resources[f.Resource] = true
		for _, child := range f.scenario.Children {
			if kind, known := fixtures.KindNamed(child.Kind); known {
				t.namespace.Resources[kind.GVR] = true
			}
		}
	}
	for resource := range t.namespace.Resources {
		t.fail(t.watches.Follow(t.ctx, resource))
	}
}

// keepTime beats whenever the server answers. An error is an answer too.
func (t *Tool) keepTime(ctx context.Context) {
	for ctx.Err() == nil {
		_, _ = t.namespace.Core.Namespaces().Get(ctx, t.namespace.Name, metav1.GetOptions{})
		t.recorder.beat()
		pause(ctx, beatInterval)
	}
}

func (r *trial) startAll(all []*Fixture) {
	for _, f := range all {
		r.start(f, func() {})
	}
}

// start takes a fixture through its life, in the background.
func (r *trial) start(f *Fixture, onInterest func()) {
	r.following.Go(func() {
		settled := r.follow(f, onInterest, r.provoke)
		for _, act := range r.acts {
			if now := f.progress(); settled && now.Acted && !now.Refused {
				f.mark(record.Resumed, "")
				settled = r.follow(f, onInterest, func(ctx context.Context, f *Fixture, done func()) error {
					defer done()
					return act(ctx, f)
				})
			}
		}
	})
}

// provoke creates the fixture and triggers the tool.
func (r *trial) provoke(ctx context.Context, f *Fixture, done func()) error {
	if err := f.run(ctx, record.Prepare, f.scenario.Given...); err != nil {
		return err
	}
	if err := r.driver.present(ctx, f); err != nil {
		return err
	}
	if err := f.Trigger(ctx); err != nil {
		return err
	}
	f.mark(record.Triggered, "")
	done()
	return f.repeatTrigger(ctx)
}

func (r *trial) split(pack *Fixture) {
	var pieces [][]string
	r.recorder.read(func(e *judge.Evidence) { pieces = e.Split(pack.Name) })
	groups := make([][]*fixtures.Check, len(pieces))
	for i, ids := range pieces {
		groups[i] = slices.DeleteFunc(slices.Clone(pack.checks), func(check *fixtures.Check) bool { return !slices.Contains(ids, check.ID) })
	}
	r.recorder.advance()
	r.startAll(r.enrol(pack.Family, groups, pack.Name))
}
