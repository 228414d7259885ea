package driver

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

// A child holds a new field only if someone else put one there. Without that, a typed update of it goes unnoticed.

// coManager is the field manager that does so.
const coManager = "kubeskew-co-manager"

// enrolCoManaged makes a plain fixture, if the control has a workload or a Service around it.
func (s *Scenario) enrolCoManaged(family *family) []*Fixture {
	if s.Profile.RunsOnManifests() || len(family.control.objectsToCoManage()) == 0 {
		return nil
	}
	s.canArise(result.CoManaged)
	return s.enrol(family, record.Fixture{Situation: result.CoManaged}, plain)
}

// objectsToCoManage lists the children, and the objects from the profile's given steps, that can take new fields.
func (f *Fixture) objectsToCoManage() (objects []timeline.ObjectRef) {
	around := ask(f.scenario.recorder, func(log *timeline.Log) []timeline.ObjectRef { return log.ObjectsAround(f.Name) })
	for _, object := range slices.Concat(around, f.givenObjects()) {
		kind, _ := fixtures.KindOf(object.Resource.GroupResource())
		isListed := func(other timeline.ObjectRef) bool {
			return other.Resource == object.Resource && other.Name == object.Name
		}
		if (kind.HasPod && !kind.FixedPod || kind.Name == "Service") && !slices.ContainsFunc(objects, isListed) {
			objects = append(objects, object)
		}
	}
	return objects
}

// CoManage lets another field manager add old and new fields to the tool's objects, and then triggers the tool with a change.
func (s *Scenario) CoManage() {
	var all []*Fixture
	for _, family := range s.leadingFamilies() {
		all = append(all, s.enrolCoManaged(family)...)
	}
	s.do(all, (*Fixture).createAndTrigger)
	s.awaitResponse(all)
	s.hopeFor(all, func(f *Fixture) bool { return len(f.objectsToCoManage()) < len(f.family.control.objectsToCoManage()) })

	s.do(those(all, (*Fixture).isHandled), func(f *Fixture, ctx context.Context) error {
		f.enter(result.CoManaged)
		for _, object := range f.objectsToCoManage() {
			if err := f.coManage(ctx, object); err != nil {
				return err
			}
		}
		f.scenario.pause(ctx, cacheLag)
		return f.editAndTrigger(ctx, slices.Concat(f.nextControlEdits(), f.nudge()))
	})
}

func (f *Fixture) coManage(ctx context.Context, ref timeline.ObjectRef) error {
	s := f.scenario
	kind, _ := fixtures.KindOf(ref.Resource.GroupResource())
	declined := s.DeclinedFields(f.Family.Variant, kind)
	parts := f.partsInChild(ref)
	isFromFixture := func(path fieldpath.Path) bool {
		return slices.ContainsFunc(parts, func(part profile.Place) bool { return path.Generic().HasPrefix(part.To.Generic()) })
	}
	mayAdd := func(newField, oldField fieldpath.Path) bool {
		// If the tool takes only one of the two from the fixture, it has a reason to reset that one alone.
		isLikeOld := isFromFixture(newField) == isFromFixture(oldField)
		return isLikeOld && s.Server().Stores(kind, newField) && plan.Declining(declined, newField) == nil
	}

	api := s.Namespace.Dynamic.Resource(ref.Resource).Namespace(ref.Namespace)
	return f.step(ctx, record.Stage, func(step *record.Step) error {
		defer s.takeSlot()()
		// The object may be immutable, or the tool's webhook may protect it. Without a version, it does not count as staged.
		_ = steps.RetryOnConflict(func() error {
			object, err := api.Get(ctx, ref.Name, metav1.GetOptions{})
			if err != nil || !fixtures.AddCoManagedFields(kind, object.Object, mayAdd) {
				return err
			}
			stored, err := api.Update(ctx, object, metav1.UpdateOptions{FieldManager: coManager})
			if err == nil {
				step.Version = stored.GetResourceVersion()
			}
			return err
		})
		return nil
	})
}

func (f *Fixture) givenObjects() []timeline.ObjectRef {
	if given := f.given.Load(); given != nil {
		return *given
	}
	return nil
}

func (f *Fixture) partsInChild(ref timeline.ObjectRef) []profile.Place {
	for _, child := range f.history().Children {
		if child.Resource == ref.Resource && child.Name == ref.Name {
			return child.Parts
		}
	}
	return nil
}
