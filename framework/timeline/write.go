package timeline

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An Actor is who made a write.
type Actor int

// The actors.
const (
	// Cluster is anyone whom the recording does not name, such as a controller of Kubernetes.
	Cluster Actor = iota
	// Owner is kubeskew, as the user who creates and edits the fixture.
	Owner
	// ProfileStep is an apply or patch step of the profile.
	ProfileStep
	// ExecStep is a program that the profile runs beside the tool. Only its effect is seen.
	ExecStep
	// Tool is the tool under test, with its webhooks and its CRDs.
	Tool
)

// A Channel is the way in which a write of the tool took effect. Diagnosis needs it, and no verdict does.
type Channel int

// The channels.
const (
	APIRequest Channel = iota
	WebhookAnswer
	CRDSchema
	FilterOutput
	DeployerRun
	ExitCode
	StatusMessage
)

// A Write is one attempt to change an object.
type Write struct {
	Actor     Actor
	Channel   Channel
	Target    *Target
	Situation result.Situation
	// Phase is an index into the fixture's Phases. 0 is its first situation.
	Phase int
	// Position orders the writes of a recording.
	Position int

	// Expected has the values that others put in the object, at the fixture's paths. See [Target.View].
	Expected Object
	// Before is what the object would be without this write. It is nil for a create.
	Before Object
	// Stored is nil if the server stored nothing: the write was rejected, met a conflict or was a dry run.
	// It equals Before for the write that removes the last finalizer, which makes no revision. See [Write.Requested].
	Stored Object
	// Rejection is set if the write was rejected for what it held.
	Rejection *Rejection

	// Request is the tool's request, if it sent one.
	Request *record.Request
	// Calls are those that the server made to the tool's webhooks for this write.
	Calls []*record.Admission
	// Step is kubeskew's step, if that caused the write.
	Step *record.Step

	// These are worked out when they are first needed, which for most writes is never.
	requested func() Object
	changes   func() []Change
}

// Requested is the object that the write asked for, before the server defaulted, pruned or rejected it.
// It is nil if the recording does not show that. It has any planted fields that the tool kept.
func (w *Write) Requested() Object {
	if w.requested == nil {
		return nil
	}
	return w.requested()
}

// After is the stored object or, if the write was rejected, the one that it asked for.
func (w *Write) After() Object {
	if w.Rejection != nil {
		return w.Requested()
	}
	return w.Stored
}

// product is what an accepted write produced. For a filter that is its output, which the server would default and prune.
func (w *Write) product() Object {
	if w.Channel != FilterOutput {
		return w.Stored
	}
	output := runtime.DeepCopyJSON(w.Requested())
	plant.Strip(output)
	return output
}

// Changes lists how After differs from Expected, less the differences that Before had already.
// So its paths are the fixture's, however the tool has shifted the items of a list.
// It is empty for an accepted write that made no revision.
func (w *Write) Changes() []Change { return w.changes() }

// ChangedObject says that the write made a new revision, and not only of the status.
func (w *Write) ChangedObject() bool {
	return w.Stored != nil && !w.ChangedNothing() && w.Subresource() != "status"
}

// ChangedNothing says that the server accepted the write, and kept the revision that it had.
func (w *Write) ChangedNothing() bool {
	return w.Request != nil && w.Before != nil && w.Stored != nil && resourceVersion(w.Before) == resourceVersion(w.Stored)
}

// Subresource is that of the tool's request, or "".
func (w *Write) Subresource() string {
	if w.Request == nil {
		return ""
	}
	return w.Request.Subresource
}

// IsDryRun says that the tool only asked whether the server would accept the write.
func (w *Write) IsDryRun() bool { return w.Request != nil && w.Request.DryRun }

// A Change is one leaf that a write added, changed, moved or removed.
type Change struct {
	diff.Change
	// Whole is the topmost difference, of which this is a leaf.
	Whole diff.Change
}

func (w *Write) findChanges() (fresh []Change) {
	after := w.After()
	if after == nil || w.ChangedNothing() {
		return nil
	}
	type changeKey struct {
		kind diff.Type
		path string
	}
	earlier := map[changeKey]any{}
	if w.Before != nil {
		for _, change := range w.differences(w.Before) {
			earlier[changeKey{change.Type, change.Path.String()}] = change.After
		}
	}
	for _, change := range w.differences(after) {
		value, wasThere := earlier[changeKey{change.Type, change.Path.String()}]
		isFresh := !wasThere || !diff.Equal(value, change.After)
		if isFresh && !w.cannotShow(change) {
			fresh = append(fresh, change)
		}
	}
	return w.withDefaultsAsLosses(fresh)
}

// cannotShow says that a rejected write may have had a value which it seems to lack. A protobuf body is read with
// kubeskew's own k8s.io/api, which no longer has the fields that were withdrawn. Only the server's error can tell then.
func (w *Write) cannotShow(change Change) bool {
	if w.Rejection == nil || w.Request == nil || !w.Request.Protobuf {
		return false
	}
	field, _ := w.Target.ViewKind.Field(change.Whole.Path)
	return change.Type == diff.Removed && field.LastLibrary != "" && !w.Rejection.Names(w.Target.PathIn(change.Whole.Path))
}

// differences lists the leaves in which an object differs from Expected.
func (w *Write) differences(object Object) []Change {
	view, listKeys := w.Target.View(object), w.Target.ViewKind.ListKeys
	wholes := diff.Objects(w.Expected, view, listKeys)
	if w.canChangeStatus() {
		wholes = append(wholes, diff.Status(w.Expected, view, listKeys)...)
	}
	return leavesOf(wholes, w.Target.ViewKind)
}

func leavesOf(wholes []diff.Change, kind fixtures.Kind) (leaves []Change) {
	for _, whole := range wholes {
		for _, leaf := range whole.Leaves(kind.ListKeys) {
			leaves = append(leaves, Change{Change: leaf, Whole: whole})
		}
	}
	return leaves
}

// canChangeStatus is false for a request to the rest of a built-in object. The server ignores the status in
// that, and may amend the stored one by itself.
func (w *Write) canChangeStatus() bool {
	if w.Request == nil {
		return w.Expected["status"] != nil
	}
	isCreate := w.Request.Verb == "create"
	return w.Request.Subresource == "status" || w.Target.Kind.Sampled && !isCreate
}

// withDefaultsAsLosses turns a change into a removal where the write lacked the value, and the server filled in its default.
func (w *Write) withDefaultsAsLosses(changes []Change) []Change {
	isChanged := func(change Change) bool { return change.Type == diff.Changed }
	if w.Actor != Tool || !slices.ContainsFunc(changes, isChanged) || w.Requested() == nil {
		return changes
	}
	requested := fieldpath.Finder{Object: w.Target.View(w.Requested())}
	for i, change := range changes {
		if isChanged(change) && ValueAt(&requested, change.Path) == nil {
			changes[i].Type = diff.Removed
			changes[i].Whole = changes[i].Change
		}
	}
	return changes
}

// PodTemplateChanges lists what the write did that starts new pods. Making a workload does that too.
func (w *Write) PodTemplateChanges() []diff.Change {
	kind := w.Target.Kind
	if !kind.HasPod || !w.ChangedObject() {
		return nil
	}
	if w.Before == nil {
		return []diff.Change{{Type: diff.Added, Path: namePath, After: w.Target.Name}}
	}
	template := kind.PodPath
	if len(template) == 0 {
		template = kind.PodSpec()
	}
	return slices.DeleteFunc(diff.Objects(w.Before, w.Stored, kind.ListKeys), func(change diff.Change) bool {
		return !change.Path.HasPrefix(template) || fixtures.InStatus(change.Path)
	})
}
