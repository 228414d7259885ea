package timeline

import (
	"bytes"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// A history turns the revisions of one object, and the tool's requests for it, into writes.
type history struct {
	log    *Log
	object *objectLog
	target *Target
	// expected has the values that others have put in the object so far.
	expected Object
	// created is what the server would store of the fixture without the tool. Other objects have none.
	created Object
	// replacement describes the object that takes this one's name after its removal. Without it, nothing changes.
	replacement func(first *revision) (*Target, Object)

	// states has target and expected as they were after each revision.
	states []state
}

type state struct {
	target   *Target
	expected Object
}

func (h *history) writes() (writes []*Write) {
	initial := state{h.target, h.expected}
	answered := map[string][]request{}
	for _, sent := range h.object.requests {
		answered[sent.ResourceVersion] = append(answered[sent.ResourceVersion], sent)
	}

	madeRevision := map[*record.Request]bool{}
	for i, stored := range h.object.revisions {
		if stored.followsRemoval && h.replacement != nil {
			h.target, h.expected = h.replacement(stored)
		}
		if sent, byTool := h.log.requestBehind(h.object, i, answered[stored.version]); byTool {
			madeRevision[sent.Request] = true
			write := h.requestWrite(sent, state{h.target, h.expected}, h.before(i))
			write.Stored, write.Position = stored.object(), min(sent.at, stored.at)
			writes = append(writes, write)
		} else {
			writes = append(writes, h.othersWrites(i)...)
		}
		h.states = append(h.states, state{h.target, h.expected})
	}

	var previous request
	for _, sent := range h.object.requests {
		if !madeRevision[sent.Request] && !repeatsRejected(sent, previous) {
			writes = append(writes, h.attempt(sent, initial))
		}
		previous = sent
	}
	return append(writes, h.rejectedSteps(initial)...)
}

// before is the revision before one, or nil if that one created the object.
func (h *history) before(index int) Object {
	if index == 0 || h.object.revisions[index].followsRemoval {
		return nil
	}
	return h.object.revisions[index-1].object()
}

// repeatsRejected spots a retry that says nothing new. Some tools retry without end.
func repeatsRejected(sent, previous request) bool {
	if previous.Request == nil || !isRejection(sent.Status) {
		return false
	}
	return sent.Code == previous.Code && sent.URL == previous.URL && bytes.Equal(sent.Body, previous.Body)
}

// attempt is a request that made no revision: it was rejected, met a conflict, changed nothing or was a dry run.
func (h *history) attempt(sent request, initial state) *Write {
	base := h.object.revisionBefore(sent)
	answered, changedNothing := h.object.byVersion[sent.ResourceVersion]
	changedNothing = changedNothing && sent.Succeeded() && !sent.DryRun
	if changedNothing {
		base = answered
	}
	write := h.requestWrite(sent, initial, nil)
	if base >= 0 {
		write = h.requestWrite(sent, h.states[base], h.object.revisions[base].object())
	} else if h.object.isFixture() && len(h.states) > 0 && h.replacement != nil {
		// The tool tried to make the fixture again.
		target, expected := h.replacement(&revision{at: sent.at, object: sent.Body.Object})
		write = h.requestWrite(sent, state{target, expected}, nil)
	}
	write.Rejection = h.object.rejectionOf(sent)

	// No watch follows most kinds. Only a step of the profile shows such an object, so the request has to stand in.
	isUnwatched := base >= 0 && h.object.revisions[base].byProfile && sent.Succeeded() && !sent.DryRun
	if changedNothing {
		write.Stored = write.Before
	} else if isUnwatched && write.Requested() != nil {
		write.Stored = diff.Apply(write.Requested(), []diff.Change{
			{Type: diff.Changed, Path: resourceVersionPath, Before: resourceVersion(write.Before), After: sent.ResourceVersion},
		})
	}
	return write
}

func (h *history) requestWrite(sent request, at state, before Object) *Write {
	write := &Write{
		Actor: Tool, Channel: APIRequest, Target: at.target, Position: sent.at,
		Expected: at.expected, Before: before,
		Request: sent.Request, Calls: h.object.callsBetween(sent.Began, sent.at),
	}
	write.requested = sync.OnceValue(func() Object { return h.replayRequest(sent.Request, before) })
	return write
}

// replayRequest works out the object that a request asked for. It is nil if that cannot be told.
func (h *history) replayRequest(sent *record.Request, before Object) Object {
	if h.object.fixture != nil && h.object.fixture.Planted {
		before = WithPlanted(before)
	}
	requested, err := replay.Request(before, sent, h.object.kind.ListKeys)
	if err != nil {
		return nil
	}
	switch sent.Subresource {
	case "", "resize", "ephemeralcontainers":
		return requested
	case "status":
		withStatus := Object{}
		maps.Copy(withStatus, before)
		withStatus["status"] = requested["status"]
		return withStatus
	}
	return nil // such as scale, whose body is of another kind
}

// WithPlanted is an object as the tool reads it while fields are planted.
func WithPlanted(object Object) Object {
	if object == nil {
		return nil
	}
	object = runtime.DeepCopyJSON(object)
	plant.Into(object)
	return object
}

// requestBehind finds, among some requests of the tool's, the one that made a revision.
// A write that changes nothing is answered with the revision that was there, which is someone else's.
func (l *Log) requestBehind(object *objectLog, index int, candidates []request) (sent request, found bool) {
	stored := object.revisions[index]
	ours := l.stepsByVersion[stored.version]
	isContested := ours != nil && ours.Began <= stored.at
	for _, sent := range candidates {
		wasAnsweredWithIt := sent.Succeeded() && !sent.DryRun && sent.ResourceVersion == stored.version
		cameAfterIt := sent.Began > stored.at || sent.Meta.ResourceVersion == stored.version
		cameAfterOurs := isContested && ours.at < sent.at
		if !wasAnsweredWithIt || cameAfterIt || cameAfterOurs {
			continue
		}
		// Positions cannot decide if our own write got the same version, or if the audit log is the source.
		isInDoubt := isContested || l.timeline.Installed
		if !isInDoubt || couldHaveMade(object, index, sent.Request) {
			return sent, true
		}
	}
	return request{}, false
}

// couldHaveMade says that a request, replayed on the revision before this one, would change that.
func couldHaveMade(object *objectLog, index int, sent *record.Request) bool {
	// What an apply removes is not in its body.
	if sent.Verb == "create" || sent.PatchType == types.ApplyPatchType {
		return true
	}
	if index == 0 {
		return false
	}
	before := object.revisions[index-1].object()
	requested, err := replay.Request(before, sent, object.kind.ListKeys)
	return err != nil || sent.PatchType == "" || !diff.Equal(before, requested)
}
