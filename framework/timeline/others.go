package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// othersWrites explains a revision that no request of the tool's made. If kubeskew's write passed through the
// tool's CRD or webhooks, each of those gets a write of its own, so that each answers only for what it did.
func (h *history) othersWrites(index int) (writes []*Write) {
	stored := h.object.revisions[index]
	write := &Write{
		Actor: Cluster, Target: h.target, Position: stored.at,
		Expected: h.expected, Before: h.before(index), Stored: stored.object(),
	}
	if stored.byProfile {
		write.Actor = ProfileStep
	}
	s := h.log.stepBehind(h.object, stored)
	if s != nil {
		write.Actor, write.Step = s.actor(), s.Step
	}
	// A watch that had to start anew may have missed the creation, and show an edit first.
	if s != nil && index == 0 && len(s.Edits) > 0 {
		write.Before = h.created
	}
	if s != nil && h.object.isFixture() {
		writes = h.admissionWrites(write, s)
	}
	// The fixture's first revision brings nothing that is not expected already.
	if h.created == nil || write.Before != nil || index > 0 {
		h.expectChangesOf(write)
	}
	for _, byTool := range writes {
		byTool.Expected = h.expected
	}
	return append([]*Write{write}, writes...)
}

// expectChangesOf takes what someone else wrote as values that the tool must keep.
func (h *history) expectChangesOf(write *Write) {
	before, after := h.target.View(write.Before), h.target.View(write.Stored)
	listKeys := h.target.ViewKind.ListKeys
	changes := diff.Objects(before, after, listKeys)
	for _, change := range diff.Status(before, after, listKeys) {
		// The status that a cluster's controllers write is theirs to defend.
		if write.Actor != Cluster || change.Type != diff.Added {
			changes = append(changes, change)
		}
	}
	h.expected = diff.Apply(h.expected, changes)

	// A map that now holds only the tool's keys, such as its annotations, is the tool's to remove.
	for _, change := range changes {
		parent := change.Path.Parent()
		ofOthers, isMap := fieldpath.Get(h.expected, parent).(Object)
		if change.Type == diff.Removed && isMap && len(ofOthers) == 0 && !IsEmpty(fieldpath.Get(after, parent)) {
			h.expected = diff.Apply(h.expected, []diff.Change{{Type: diff.Removed, Path: parent, Before: ofOthers}})
		}
	}
}

// askedBy is the object that a step asked the server to store, in place of before. It is nil if that is not known.
func (h *history) askedBy(s *step, before Object) Object {
	f := h.object.fixture
	switch {
	case before == nil:
		return h.created
	case s.Opaque:
		return firstShown(s.calls)
	case s.Asked != nil:
		merged, _ := replay.Merge(before, s.Asked.Object(), h.object.kind.ListKeys)
		return merged
	}
	var changes []diff.Change
	for _, edit := range s.Edits {
		changes = append(changes, f.changeOf(edit, before))
	}
	return diff.Apply(before, changes)
}

// changeOf is an edit of the fixture, as a change to the object in the cluster.
func (f *fixtureLog) changeOf(edit fixtures.Edit, object Object) diff.Change {
	change := diff.Change{Type: diff.Changed, Path: edit.Path, After: edit.To}
	if edit.Removes != nil {
		change = diff.Change{Type: diff.Removed, Path: edit.Removes}
	}
	for _, place := range f.Places {
		if moved, isInPart := change.Path.Rebase(place.From, place.To); isInPart {
			change.Path = moved
			break
		}
	}
	change.Before = fieldpath.Get(object, change.Path)
	if change.Before == nil && edit.Removes == nil {
		change.Type = diff.Added
	}
	return change
}

// rejectedSteps are kubeskew's writes that the tool's webhook or CRD stopped, and the runs of the tool that failed.
func (h *history) rejectedSteps(initial state) (writes []*Write) {
	if !h.object.isFixture() {
		return nil
	}
	for _, s := range h.object.fixture.steps {
		if s.rejection == nil {
			continue
		}
		at, stored := initial, Object(nil)
		if index := h.object.revisionBefore(request{&record.Request{}, s.Began}); index >= 0 && h.object.revisions[index].at < s.at {
			at, stored = h.states[index], h.object.revisions[index].object()
		}
		write := &Write{
			Actor: Tool, Channel: s.channel, Target: at.target, Position: s.at,
			Expected: at.expected, Before: stored,
			Rejection: s.rejection, Calls: s.calls, Step: s.Step,
		}
		patchWasRejected := s.channel == WebhookAnswer && slices.ContainsFunc(s.calls, (*record.Admission).Patches)
		if patchWasRejected && s.rejection.Reason != result.Blocked {
			write.Before = h.askedBy(s, stored)
			write.Expected = diff.Apply(at.expected, h.ownersChanges(stored, write.Before))
			write.requested = h.replayCalls(write.Before, s.calls)
		}
		writes = append(writes, write)
	}
	return writes
}

func (h *history) ownersChanges(before, asked Object) []diff.Change {
	if before == nil || asked == nil {
		return nil
	}
	return diff.Objects(h.target.View(before), h.target.View(asked), h.target.ViewKind.ListKeys)
}
