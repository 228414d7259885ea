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
	// HadPods says that some Pod was made for the fixture.
	HadPods bool
}

func (f *fixtureLog) rollout() *Rollout {
	last := f.lastMark(record.RolledOut, record.PodRefused, record.RolloutStalled)
	if last.State == "" {
		return nil
	}
	wasStoredPod := func(object *objectLog) bool { return object.kind.IsPod() && len(object.revisions) > 0 }
	hadPods := slices.ContainsFunc(slices.Concat(f.children, f.related), wasStoredPod)
	return &Rollout{State: last.State, Detail: last.Detail, HadPods: hadPods}
}

// A Workload is one of those of a fixture, or one of its Pods, as it is now.
type Workload struct {
	Kind   fixtures.Kind
	Object Object
}

// Workloads lists the fixture and the objects around it, as far as they hold a pod and are not being deleted.
func (l *Log) Workloads(name string) (workloads []Workload) {
	f := l.byName[name]
	for _, object := range slices.Concat([]*objectLog{f.self}, f.children, f.related) {
		kind, _ := fixtures.KindOf(object.resource.GroupResource())
		if kind.HasPod && object.exists() && object.deletedAt == 0 {
			workloads = append(workloads, Workload{kind, object.lastRevision().object()})
		}
	}
	return workloads
}

// FixtureOfRevision names the fixture that a revision is of, or that its object is around. It is "" for none.
func (l *Log) FixtureOfRevision(stored *record.Revision) string {
	return l.fixtureOf(stored.Resource.GroupResource(), stored.Meta)
}
