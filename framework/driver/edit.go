package driver

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

var lastAppliedPath = fieldpath.Fields("metadata", "annotations", corev1.LastAppliedConfigAnnotation)

// edit changes the stored object as its owner would. It skips values that someone else has changed since.
func (f *Fixture) edit(ctx context.Context, edits []fixtures.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	return f.step(ctx, record.Write, func(step *record.Step) error {
		defer f.tool.takeSlot()()
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			object, err := f.api(f.Resource).Get(ctx, f.storedAs, metav1.GetOptions{})
			if err != nil {
				return err
			}
			step.Edits = f.applyEdits(object.Object, edits)
			if text, _ := fieldpath.Get(object.Object, lastAppliedPath).(string); text != "" {
				applied := record.JSON(text).Object()
				f.applyEdits(applied, edits)
				fieldpath.Set(object.Object, lastAppliedPath, record.ToJSON(applied).String())
			}
			var stored *unstructured.Unstructured
			if stored, err = f.replace(ctx, object, step.Edits); err == nil {
				f.noteWrite(step, stored, nil)
			}
			return err
		})
	})
}

func (f *Fixture) applyEdits(object map[string]any, edits []fixtures.Edit) (made []fixtures.Edit) {
	declined := f.job.DeclinedFields(f.Family.Variant, f.kind)
	for _, edit := range edits {
		path, removes := f.inObject(edit.Path), f.inObject(edit.Removes)
		if path == nil || edit.Removes != nil && (removes == nil || removes[len(removes)-1].Kind != fieldpath.FieldStep) {
			continue
		}
		was := fieldpath.Get(object, path)
		if edit.From == nil {
			edit.From = was
		}
		if was == nil && !edit.Adds || !diff.Equal(was, edit.From) || plan.Declining(declined, edit.Path) != nil {
			continue
		}
		if made = append(made, edit); removes != nil {
			fieldpath.Remove(object, removes)
		} else {
			fieldpath.Put(object, path, edit.To)
		}
	}
	return made
}

// inObject maps a path of the fixture to the object that we create. It is nil if an operator's resource does not take that part.
func (f *Fixture) inObject(path fieldpath.Path) fieldpath.Path {
	if f.Places == nil {
		return path
	}
	for _, place := range f.Places {
		if moved, inPart := path.Rebase(place.From, place.To); inPart {
			return moved
		}
	}
	return nil
}

// update is an edit of an old field, such as the image, that any operator should notice.
// It is nil if the resource takes no such field.
func (f *Fixture) update() []fixtures.Edit {
	f.updates++
	return plan.UpdateIn(f.Places, f.kind, f.built.Object, f.updates)
}
