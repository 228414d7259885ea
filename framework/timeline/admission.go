package timeline

import (
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// admissionWrites takes the tool's share out of a write of kubeskew's, and returns it.
//
// The server stores one revision, but works in stages: a CRD's schema prunes what was asked for, and then
// the mutating webhooks patch it. Afterwards ours holds only what kubeskew asked for.
func (h *history) admissionWrites(ours *Write, s *step) (byTool []*Write) {
	isPatched := slices.ContainsFunc(s.calls, (*record.Admission).Patches)
	isPruned := h.target.Role == CustomResource && ours.Before == nil
	if !isPatched && !isPruned {
		return nil
	}
	asked, stored := h.askedBy(s, ours.Before), ours.Stored
	if asked == nil {
		return nil
	}
	stage := func(channel Channel, before, after Object) *Write {
		return &Write{
			Actor: Tool, Channel: channel, Target: h.target, Position: ours.Position,
			Before: before, Stored: after, Step: s.Step,
		}
	}

	unpatched := stored
	if isPatched {
		unpatched = h.withoutPatches(ours, asked, s.calls)
	}
	ours.Stored = unpatched
	if isPruned {
		ours.Stored = nil
		byTool = append(byTool, stage(CRDSchema, nil, unpatched))
	}
	if isPatched {
		patch := stage(WebhookAnswer, unpatched, stored)
		patch.Calls, patch.requested = s.calls, h.replayCalls(unpatched, s.calls)
		byTool = append(byTool, patch)
	}
	return byTool
}

// withoutPatches is what the server would have stored of our write without the tool's webhooks.
func (h *history) withoutPatches(ours *Write, asked Object, calls []*record.Admission) Object {
	isCreate := ours.Before == nil
	if isCreate && h.target.Role == TheFixture {
		// A dry run has shown it, though under another name if the server made that up.
		name := diff.Change{Type: diff.Changed, Path: namePath, Before: h.object.name, After: fieldpath.Get(ours.Stored, namePath)}
		h.expected = diff.Apply(h.expected, []diff.Change{name})
		return diff.Apply(asked, []diff.Change{name})
	}
	if shown := firstShown(calls); isCreate && shown != nil {
		return shown // the schema has pruned it already
	}
	// Whatever else differs from what we asked for, such as a default, is the server's doing.
	var patched fieldpath.Tree[bool]
	for _, call := range calls {
		for _, operation := range replay.Operations(call.Patch) {
			patched.Add(operation.Path, true)
		}
	}
	byServer := slices.DeleteFunc(diff.Objects(asked, ours.Stored, h.object.kind.ListKeys), func(change diff.Change) bool {
		return len(patched.Overlapping(change.Path.Generic())) > 0
	})
	return diff.Apply(asked, byServer)
}

// firstShown is the object that the first webhook was given, less planted fields. The audit log does not have it.
func firstShown(calls []*record.Admission) Object {
	if len(calls) == 0 {
		return nil
	}
	shown := calls[0].Object.Object()
	plant.Strip(shown)
	return shown
}

// replayCalls works out what the webhooks together asked for.
// Each patch is applied to the object that its webhook saw, since other admission plugins may come between.
func (h *history) replayCalls(unpatched Object, calls []*record.Admission) func() Object {
	return sync.OnceValue(func() (requested Object) {
		for _, call := range calls {
			if !call.Patches() {
				continue
			}
			shown := call.Object.Object()
			if shown == nil && requested == nil {
				shown = unpatched
			} else if shown == nil {
				shown = requested
			}
			patched, err := replay.JSONPatch(shown, call.Patch)
			if err != nil {
				return nil
			}
			if requested == nil {
				requested = patched
			} else {
				requested = diff.Apply(requested, diff.Objects(shown, patched, h.object.kind.ListKeys))
			}
		}
		return requested
	})
}
