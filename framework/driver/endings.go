package driver

import (
	"context"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A tool cleans up when an object no longer opts in, and when it is deleted. Both objects still have their new fields.

// enrolForOptInRemoval is for a tool that was not restarted. Otherwise the restarted fixtures serve.
func (s *Scenario) enrolForOptInRemoval(family *family) []*Fixture {
	if len(family.control.optInRemovals()) == 0 {
		return nil
	}
	s.canArise(result.OptInRemoved)
	if family.restarted != nil {
		family.optingOut = append(slices.Clone(family.restarted), family.firstControl)
		return nil
	}
	family.optingOut = s.enrolExtras(family, result.Created)
	return family.optingOut
}

// RemoveOptIn takes the profile's optIn off some fixtures that the tool has handled.
func (s *Scenario) RemoveOptIn() {
	all := s.gather(func(family *family) []*Fixture { return family.optingOut })
	s.do(those(all, func(f *Fixture) bool { return f.isHandled() && len(f.optInRemovals()) > 0 }), func(f *Fixture, ctx context.Context) error {
		f.enter(result.OptInRemoved)
		return f.editAndTrigger(ctx, f.optInRemovals())
	})
}

// optInRemovals has the labels and annotations of optIn. Without its other values, the object might not be valid.
func (f *Fixture) optInRemovals() (removals []fixtures.Edit) {
	for _, path := range f.optInPaths {
		isInFixedTemplate := f.kind.FixedPod && len(f.kind.PodPath) > 0 && path.HasPrefix(f.kind.PodPath)
		if isLabelOrAnnotation(path) && !isInFixedTemplate && f.inObject(path) != nil {
			removals = append(removals, fixtures.Edit{Path: path, Removes: path})
		}
	}
	return removals
}

func isLabelOrAnnotation(path fieldpath.Path) bool {
	const depth = 3 // metadata.labels.NAME
	if len(path) < depth || path[len(path)-depth].Name != "metadata" {
		return false
	}
	return path.Parent().Last().Name == "labels" || path.Parent().Last().Name == "annotations"
}

// CreateForDeletion chooses the fixtures that will be deleted. It creates some if the tool has handled no spare ones.
func (s *Scenario) CreateForDeletion() {
	if s.Profile.RunsOnManifests() {
		return
	}
	var fresh []*Fixture
	for _, family := range s.leadingFamilies() {
		s.canArise(result.Deleted)
		family.toDelete = family.existing
		if !slices.ContainsFunc(family.existing, (*Fixture).isHandled) {
			family.toDelete = s.enrolExtras(family, result.Created)
			fresh = append(fresh, family.toDelete...)
		}
	}
	s.do(fresh, (*Fixture).createAndTrigger)
	s.awaitResponse(fresh)
}

// Delete deletes those fixtures.
func (s *Scenario) Delete() {
	s.delete(s.gather(func(family *family) []*Fixture {
		// Only a finalizer gives the tool a chance to write to the status of a deleted object.
		return slices.Concat(family.toDelete, family.ownedPods, those(family.withStatus, (*Fixture).hasFinalizers))
	}))
}

func (s *Scenario) delete(all []*Fixture) {
	s.do(those(all, (*Fixture).isThere), func(f *Fixture, ctx context.Context) error {
		f.enter(result.Deleted)
		return f.step(ctx, record.Write, func(*record.Step) error {
			defer s.takeSlot()()
			return f.api().Delete(ctx, f.storedAs, inBackground)
		})
	})
}

func (f *Fixture) hasFinalizers() bool {
	objects := ask(f.scenario.recorder, func(log *timeline.Log) []timeline.ObjectRef { return log.Leftovers(f.Name) })
	return len(objects) > 0 && objects[0].HasFinalizers
}

// AwaitCleanUp waits until the tool has dealt with the removals and the deletions, and is quiet.
func (s *Scenario) AwaitCleanUp() {
	if s.Profile.RunsOnManifests() {
		return
	}
	s.awaitChildren(s.losingFields)
	s.delete(s.gather(func(family *family) []*Fixture {
		if family.OptedOut {
			return nil
		}
		return []*Fixture{family.control}
	}))
	// A tool that hangs is quiet too.
	s.awaitOwnSteps()
	s.tryNewControls()
	s.awaitQuiet()

	for _, f := range s.await(those(s.fixtures, (*Fixture).isOwedRelease), (*Fixture).isOwedRelease) {
		f.mark(record.Overdue, "")
	}
	s.awaitQuiet()
}

// isOwedRelease says that a finalizer holds a deleted fixture, although the tool has let the control go.
func (f *Fixture) isOwedRelease() bool {
	if f.situation != result.Deleted || f.family.control == nil {
		return false
	}
	now, control := f.progress(), f.family.control.progress()
	return now.Held && !now.Rejected && control.Deleted && !control.Held && control.Answered
}
