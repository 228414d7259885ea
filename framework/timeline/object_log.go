package timeline

import (
	"slices"
	"sort"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
)

// An objectLog has the events that concern one object.
type objectLog struct {
	// fixture is nil if the object belongs to none.
	fixture *fixtureLog
	// childRule is set for a child.
	childRule       *ChildRule
	kind            fixtures.Kind
	resource        schema.GroupVersionResource
	namespace, name string
	// controller is the workload that controlled it when it was first seen, if one did.
	controller *objectKey

	revisions []*revision
	// byVersion gives the index of each revision.
	byVersion map[string]int
	// requests are the tool's creates, updates and patches, and deletions its deletes.
	requests, deletions []request
	calls               []call

	// meta is that of the watch's last event, which may be the object's removal.
	meta record.Meta
	// deletedAt is the position at which its deletion began, or 0 while it is alive.
	deletedAt int
	// removed says that no finalizer holds it any more.
	removed bool
}

// A revision is one stored version of an object.
type revision struct {
	version string
	// object decodes it. Text takes a tenth of the memory, and many revisions are never looked at.
	object func() Object
	at     int
	// followsRemoval says that the object was gone, and this is a new one with its name.
	followsRemoval bool
	// byProfile says that a step of the profile gave it its status.
	byProfile bool
}

func (o *objectLog) isFixture() bool { return o.fixture != nil && o.fixture.self == o }

func (o *objectLog) isUnlisted() bool { return !o.isFixture() && o.childRule == nil }

func (o *objectLog) touch() {
	if o.fixture != nil {
		o.fixture.events++
	}
}

func (o *objectLog) addRequest(sent request) {
	o.requests = append(o.requests, sent)
	o.touch()
}

func (o *objectLog) addDeletion(sent request) {
	o.deletions = append(o.deletions, sent)
	o.touch()
}

func (o *objectLog) addRevision(recorded *record.Revision, at int) {
	o.touch()
	version := recorded.Meta.ResourceVersion
	index, isKnown := o.byVersion[version]
	if isKnown && recorded.Object != nil {
		o.revisions[index].byProfile = o.revisions[index].byProfile || recorded.ByProfile
		return
	}
	wasRemoved := o.removed
	o.meta, o.removed = recorded.Meta, recorded.Object == nil
	isDeleted := o.removed || recorded.Meta.DeletionTimestamp != ""
	if !isDeleted {
		o.deletedAt = 0
	} else if o.deletedAt == 0 {
		o.deletedAt = at
	}
	if o.removed {
		return
	}
	if o.byVersion == nil {
		o.byVersion = map[string]int{}
	}
	o.byVersion[version] = len(o.revisions)
	o.revisions = append(o.revisions, &revision{
		version: version, object: sync.OnceValue(recorded.Object.Object), at: at,
		followsRemoval: wasRemoved, byProfile: recorded.ByProfile,
	})
}

func (o *objectLog) lastRevision() *revision { return o.revisions[len(o.revisions)-1] }

// revisionBefore is the index of the revision that a request was made to, or -1.
func (o *objectLog) revisionBefore(sent request) int {
	if sent.Verb == "create" && sent.Subresource == "" {
		return -1
	}
	if index, isKnown := o.byVersion[sent.Meta.ResourceVersion]; isKnown {
		return index
	}
	index := sort.Search(len(o.revisions), func(i int) bool { return o.revisions[i].at >= sent.at }) - 1
	// The answer to the tool's last write may have come before the watch showed it.
	last := sort.Search(len(o.requests), func(i int) bool { return o.requests[i].at >= sent.at }) - 1
	if last >= 0 {
		if answered, isKnown := o.byVersion[o.requests[last].ResourceVersion]; isKnown {
			index = max(index, answered)
		}
	}
	// The tool can also be quicker than the watch that shows the first revision.
	if index < 0 && len(o.revisions) > 0 {
		return 0
	}
	return index
}

// callsBetween lists the calls to the tool's webhooks from one position up to another.
func (o *objectLog) callsBetween(from, to int) (calls []*record.Admission) {
	first, _ := slices.BinarySearchFunc(o.calls, from, func(made call, position int) int { return made.at - position })
	for _, made := range o.calls[first:] {
		if made.at > to {
			break
		}
		calls = append(calls, made.Admission)
	}
	return calls
}
