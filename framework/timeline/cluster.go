package timeline

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/record"
)

// These tell the driver what is in the cluster, and what the tool is doing there.

// An ObjectRef names an object in the cluster.
type ObjectRef struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	HasFinalizers   bool
}

func (o *objectLog) ref() ObjectRef {
	ref := ObjectRef{Resource: o.resource, Namespace: o.namespace, Name: o.name, HasFinalizers: len(o.meta.Finalizers) > 0}
	if len(o.revisions) > 0 {
		ref.Namespace, ref.Name = o.meta.Namespace, o.meta.Name
	}
	return ref
}

func (o *objectLog) exists() bool { return len(o.revisions) > 0 && !o.removed }

func (o *objectLog) wasCreatedByTool() bool {
	return slices.ContainsFunc(o.requests, func(sent request) bool { return sent.Created() })
}

// ObjectsAround lists a fixture's children and the other watched objects that name it, as far as they exist.
// It leaves out those that controllers made.
func (l *Log) ObjectsAround(name string) (objects []ObjectRef) {
	f := l.byName[name]
	for _, object := range slices.Concat(f.children, f.related) {
		if object.exists() && f.sourceOf(object) == nil {
			objects = append(objects, object.ref())
		}
	}
	return objects
}

// Leftovers lists some fixtures, as far as they exist, and what the tool made for them.
// With none, it lists all fixtures and all that the tool made in a namespace.
func (l *Log) Leftovers(names ...string) (objects []ObjectRef) {
	isChosen := func(f *fixtureLog) bool { return names == nil || f != nil && slices.Contains(names, f.Name) }
	for _, f := range l.fixtures {
		if isChosen(f) && f.self.exists() {
			objects = append(objects, f.self.ref())
		}
	}
	return append(objects, l.madeByTool(isChosen)...)
}

// UnrelatedLeftovers lists what the tool made in a namespace, and for no fixture.
func (l *Log) UnrelatedLeftovers() []ObjectRef {
	return l.madeByTool(func(f *fixtureLog) bool { return f == nil })
}

func (l *Log) madeByTool(isForChosen func(*fixtureLog) bool) (objects []ObjectRef) {
	for _, object := range l.objects {
		// An object with no namespace may be the tool's CRD.
		isNamespaced := object.namespace != "" && object.resource.Resource != "namespaces"
		if isForChosen(object.fixture) && isNamespaced && object.wasCreatedByTool() && !object.removed {
			objects = append(objects, object.ref())
		}
	}
	return objects
}

// FixtureOf names the fixture that a request is for, itself or through an object around it. It is "" for none.
func (l *Log) FixtureOf(sent *record.Request) string {
	meta := sent.Meta
	meta.Name, meta.Namespace = sent.Name, sent.Namespace
	return l.fixtureOf(sent.Resource.GroupResource(), meta)
}

func (l *Log) fixtureOf(resource schema.GroupResource, meta record.Meta) string {
	if object := l.find(resource, meta); object != nil && object.fixture != nil {
		return object.fixture.Name
	}
	return ""
}

// LocksOptimistically says that the tool has sent a resource version with a write, so that it can meet a conflict.
func (l *Log) LocksOptimistically() bool {
	return slices.ContainsFunc(l.fixtures, func(f *fixtureLog) bool {
		return slices.ContainsFunc(f.toolRequests(), func(sent request) bool { return CanConflict(sent.Request) })
	})
}

// CanConflict says that a request changes an object only if that has the resource version which the request names.
func CanConflict(sent *record.Request) bool {
	isChange := sent.Verb == "update" || sent.Verb == "patch"
	return isChange && !sent.DryRun && bytes.Contains(sent.Body, []byte("resourceVersion"))
}

// HasComplaints says that the tool has called some field unknown.
func (l *Log) HasComplaints() bool { return len(l.timeline.Complaints) > 0 }

// ToolCallsServer says that the tool has made a request of its own.
func (l *Log) ToolCallsServer() bool { return len(l.timeline.Requests) > 0 }

// CallFailed says that a call to the tool's webhook about a fixture got no valid answer, from a position on.
func (l *Log) CallFailed(name string, since int) bool {
	return slices.ContainsFunc(l.byName[name].self.callsBetween(since, l.position), hasFailed)
}

// GaveUp says that the tool's last write to a fixture, from a position on, met a conflict or a busy server.
func (l *Log) GaveUp(name string, since int) bool {
	requests := l.byName[name].toolRequests()
	if len(requests) == 0 {
		return false
	}
	last := requests[len(requests)-1]
	return last.at >= since && mayBeRetried(last.Request)
}

// RevisionAfter is a fixture's first revision that is newer than a resource version, or nil.
func (l *Log) RevisionAfter(name, version string) Object {
	for _, stored := range l.byName[name].self.revisions {
		if record.VersionNumber(stored.version) > record.VersionNumber(version) {
			return stored.object()
		}
	}
	return nil
}
