package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A Rollout is how the driver's last wait for a fixture's Pods ended.
type Rollout struct {
	// State is RolledOut, PodRefused or RolloutStalled.
	State record.FixtureState
	// Detail is in the server's words, or says what was still missing.
	Detail string
	// HadPods says that the fixture had a Pod then. One that had come and gone does not count.
	HadPods bool
}

func (f *fixtureLog) rollout() *Rollout {
	last := f.lastMark(record.RolledOut, record.PodRefused, record.RolloutStalled)
	if last.State == "" {
		return nil
	}
	hadPods := slices.ContainsFunc(slices.Concat(f.children, f.related), func(object *objectLog) bool {
		wasGone := 0 < object.deletedAt && object.deletedAt < last.at
		return object.kind.IsPod() && len(object.revisions) > 0 && !wasGone
	})
	return &Rollout{State: last.State, Detail: last.Detail, HadPods: hadPods}
}

// A Workload is one of those of a fixture, or one of its Pods, as it is now.
type Workload struct {
	Kind   fixtures.Kind
	Name   string
	Object Object
}

// Workloads lists the fixture and the objects around it, as far as they hold a pod and are not being deleted.
func (l *Log) Workloads(name string) (workloads []Workload) {
	f := l.byName[name]
	for _, object := range slices.Concat([]*objectLog{f.self}, f.children, f.related) {
		kind, _ := fixtures.KindOf(object.resource.GroupResource())
		if kind.HasPod && object.exists() && object.deletedAt == 0 {
			workloads = append(workloads, Workload{kind, object.meta.Name, object.lastRevision().object()})
		}
	}
	return workloads
}

// FixtureOfRevision names the fixture that a revision is of, or that its object is around. It is "" for none.
func (l *Log) FixtureOfRevision(stored *record.Revision) string {
	return l.fixtureOf(stored.Resource.GroupResource(), stored.Meta)
}

// ChildrenLackUpdate says that the owner's last update has reached a child of the family's control, and none of this fixture's.
func (l *Log) ChildrenLackUpdate(name string) bool {
	f := l.byName[name]
	if len(f.children) == 0 {
		return false
	}
	control := l.controls[f.Family]
	return l.Fixture(control.Name).hasUpdatedChild() && !l.Fixture(name).hasUpdatedChild()
}

// hasUpdatedChild says that the tool has written one of the owner's last edits to a child.
func (f *Fixture) hasUpdatedChild() bool {
	for _, edit := range f.Edits {
		showsEdit := func(write *Write) bool {
			isStoredChild := write.Actor == Tool && write.Target.Role == Child && write.Stored != nil
			return isStoredChild && write.Position >= edit.Began && write.Target.Takes(edit.Path) && showsUpdate(write, edit)
		}
		if edit.Began == f.Edits[len(f.Edits)-1].Began && slices.ContainsFunc(f.Writes, showsEdit) {
			return true
		}
	}
	return false
}
