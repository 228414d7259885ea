package driver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// StartAmong is Start, but first creates some objects: some that opted in, and bystanders that did not.
func (t *Tool) StartAmong(families []plan.Family, checks []*fixtures.Check) {
	if _, isOnDemand := t.driver.(onDemand); !isOnDemand {
		t.beforeStart = sync.OnceFunc(func() { t.placeEarly(families, checks) })
	}
	t.Start()
}

func (t *Tool) placeEarly(families []plan.Family, checks []*fixtures.Check) {
	for _, family := range families {
		if !t.serves(family) || family.OptedOut || family.Operation != t.job.Operations(family)[0] || !t.mayMakeNow(family) {
			continue
		}
		if t.canPrecedeTool(family) {
			t.early = append(t.early, t.extras(family, checks, record.Fixture{Situation: result.Existing})...)
		}
		t.early = append(t.early, t.extras(family, checks, record.Fixture{Situation: result.Bystander})...)
	}
	t.place(t.early, func(f *Fixture) error { return f.createBeforeTool(t.ctx) })
}

// place creates fixtures in parallel, without triggering the tool. Errors are ignored here because the steps record them.
func (t *Tool) place(all []*Fixture, create func(*Fixture) error) {
	t.watch(all)
	var placing sync.WaitGroup
	for _, f := range all {
		placing.Go(func() {
			if f.Situation == result.Bystander || f.run(t.ctx, record.Prepare, f.scenario.Given...) == nil {
				_ = create(f)
			}
		})
	}
	placing.Wait()
}

// extras makes fixtures for a further situation, with only the checks of new fields. It skips those that
// need privilege or change behaviour, as paused does: a tool may have reasons to treat them differently.
func (t *Tool) extras(family plan.Family, checks []*fixtures.Check, like record.Fixture) (all []*Fixture) {
	if like.Family = family; !t.job.Kind(family.Kind).Sampled {
		checks = slices.DeleteFunc(slices.Clone(checks), func(check *fixtures.Check) bool { return !isForLife(check) || t.job.Fit(family, check).Lacks != nil })
	}
	for _, pack := range t.packs(family, checks) {
		// Ignore errors: before the tool has started, its CRD may not exist.
		if f, err := t.newFixture(like, pack); err == nil && f != nil {
			all = append(all, f)
		}
	}
	return all
}

func isForLife(check *fixtures.Check) bool {
	return check.Library != "" && !check.Privileged && !check.MayBeDeclined()
}

// ownedPods are fixtures that look as if a ReplicaSet had made them.
func (r *trial) ownedPods(family plan.Family) []*Fixture {
	if kind := r.job.Kind(family.Kind); !kind.HasPod || len(kind.PodPath) > 0 || r.job.Profile.TakesParts() {
		return nil
	}
	owner, err := r.podOwner()
	if err != nil {
		return nil
	}
	pods := r.extras(family, r.checks, record.Fixture{Situation: result.Created, Generated: r.driver.needsNoName()})
	for _, f := range pods {
		f.object.SetGenerateName(f.Name + "-")
		f.object.SetOwnerReferences([]metav1.OwnerReference{owner})
	}
	return pods
}

func (t *Tool) createPodOwner(ctx context.Context) (metav1.OwnerReference, error) {
	kind, _ := fixtures.KindNamed("ReplicaSet")
	owner := fixtures.Build(kind, "kubeskew-owner-"+fmt.Sprint(t.namespace.Serial.Add(1)), t.namespace.Name, nil).Object
	fieldpath.Set(owner.Object, fieldpath.Fields("spec", "replicas"), int64(0))
	fieldpath.Set(owner.Object, bypassPath, "true")
	api := t.namespace.Dynamic.Resource(kind.GVR).Namespace(t.namespace.Name)
	stored, err := api.Create(ctx, owner, forReal)
	if apierrors.IsAlreadyExists(err) { // from a try whose answer was lost
		stored, err = api.Get(ctx, owner.GetName(), metav1.GetOptions{})
	}
	if err != nil {
		return metav1.OwnerReference{}, err
	}
	return metav1.OwnerReference{APIVersion: stored.GetAPIVersion(), Kind: kind.Name, Name: stored.GetName(), UID: stored.GetUID(), Controller: ptr.To(true)}, nil
}
