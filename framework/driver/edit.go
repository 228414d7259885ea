package driver

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

// cacheLag lets an edit reach the tool's cache before its trigger does.
const cacheLag = 200 * time.Millisecond

var lastAppliedPath = fieldpath.Fields("metadata", "annotations", corev1.LastAppliedConfigAnnotation)

// editAndTrigger makes one edit as the fixture's owner, and runs the profile's trigger.
func (f *Fixture) editAndTrigger(ctx context.Context, edits []fixtures.Edit) error {
	if f.family.needsNudge {
		edits = slices.Concat(edits, f.nudge())
	}
	if err := f.edit(ctx, edits); err != nil {
		return err
	}
	if len(f.profile.Trigger) > 0 {
		f.scenario.pause(ctx, cacheLag)
	}
	return f.trigger(ctx)
}

// nudge is an edit of an old field, such as the image, that any operator should notice.
// It is nil unless the fixture is in a custom resource that takes such a field.
func (f *Fixture) nudge() []fixtures.Edit {
	if f.Places == nil {
		return nil
	}
	f.nudges++
	return plan.UpdateIn(f.Places, f.kind, f.built.Object, f.nudges)
}

// edit changes the stored object. It skips values that someone else has changed since.
func (f *Fixture) edit(ctx context.Context, edits []fixtures.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	return f.step(ctx, record.Write, func(step *record.Step) error {
		defer f.scenario.takeSlot()()
		return steps.RetryOnConflict(func() error {
			object, err := f.api().Get(ctx, f.storedAs, metav1.GetOptions{})
			if err != nil {
				return err
			}
			step.Edits = f.applyEdits(object.Object, edits)
			if text, _ := fieldpath.Get(object.Object, lastAppliedPath).(string); text != "" {
				applied := record.JSON(text).Object()
				f.applyEdits(applied, edits)
				fieldpath.Set(object.Object, lastAppliedPath, record.ToJSON(applied).String())
			}
			stored, err := f.update(ctx, object, step.Edits)
			if err == nil {
				f.noteWrite(step, stored)
			}
			return err
		})
	})
}

// update copes with a request that succeeded although its answer was an error, so that the retry meets a conflict.
func (f *Fixture) update(ctx context.Context, object *unstructured.Unstructured, edits []fixtures.Edit) (*unstructured.Unstructured, error) {
	noting, wasRepeated := launch.NoteRepeats(ctx)
	stored, err := f.api().Update(noting, object, metav1.UpdateOptions{})
	if !apierrors.IsConflict(err) || !wasRepeated() {
		return stored, err
	}
	next := f.revisionAfter(ctx, object.GetResourceVersion())
	isMissing := func(edit fixtures.Edit) bool {
		path := f.inObject(edit.Path)
		return !diff.Equal(fieldpath.Get(next.Object, path), fieldpath.Get(object.Object, path))
	}
	if next == nil || slices.ContainsFunc(edits, isMissing) {
		return nil, err
	}
	return next, nil
}

// applyEdits changes an object in memory, wherever it holds the edited value, and returns the edits that it made.
func (f *Fixture) applyEdits(object map[string]any, edits []fixtures.Edit) (made []fixtures.Edit) {
	declined := f.job.DeclinedFields(f.Family.Variant, f.kind)
	places := f.everyPlace
	if places == nil {
		places = []profile.Place{{}} // the object is the fixture
	}
	for _, edit := range edits {
		if plan.Declining(declined, edit.Path) != nil {
			continue
		}
		wasMade := false
		for _, place := range places {
			wasMade = applyEditAt(place, object, &edit) || wasMade
		}
		if wasMade {
			made = append(made, edit)
		}
	}
	return made
}

// applyEditAt makes an edit in one place, if it belongs there. An edit that names no old value gains the one that it found.
func applyEditAt(place profile.Place, object map[string]any, edit *fixtures.Edit) (wasMade bool) {
	path, isInPlace := edit.Path.Rebase(place.From, place.To)
	removed, removesInPlace := edit.Removes.Rebase(place.From, place.To)
	if !isInPlace || edit.Removes != nil && (!removesInPlace || removed.Last().Kind != fieldpath.FieldStep) {
		return false
	}
	current := fieldpath.Get(object, path)
	if edit.From == nil {
		edit.From = current
	}
	if current == nil && !edit.Adds || !diff.Equal(current, edit.From) {
		return false
	}
	if edit.Removes != nil {
		fieldpath.Remove(object, removed)
	} else {
		fieldpath.Put(object, path, edit.To)
	}
	return true
}

// inObject maps a path of the fixture to the object that we create. It is nil if an operator's resource does not take that part.
func (f *Fixture) inObject(path fieldpath.Path) fieldpath.Path {
	if f.Places == nil {
		return path
	}
	for _, place := range f.Places {
		if moved, isInPart := path.Rebase(place.From, place.To); isInPart {
			return moved
		}
	}
	return nil
}
