package driver

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

var lastAppliedPath = fieldpath.Fields("metadata", "annotations", corev1.LastAppliedConfigAnnotation)

// edit changes the stored object as its owner would. It leaves out the values that are not as the owner left them.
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
			if stored, err = f.api(f.Resource).Update(ctx, object, metav1.UpdateOptions{}); err == nil {
				f.noteWrite(step, stored, nil)
			}
			return err
		})
	})
}

func (f *Fixture) applyEdits(object map[string]any, edits []fixtures.Edit) (made []fixtures.Edit) {
	inObject := func(path fieldpath.Path) fieldpath.Path {
		if f.PodSpec != nil {
			path, _ = path.Rebase(f.kind.PodSpec(), f.PodSpec)
		}
		return path
	}
	declined := f.tool.job.DeclinedFields(f.kind)
	for _, edit := range edits {
		was := fieldpath.Get(object, inObject(edit.Path))
		if edit.From == nil {
			edit.From = was
		}
		if was == nil && !edit.Adds || !diff.Equal(was, edit.From) || plan.Declining(declined, edit.Path) != nil {
			continue
		}
		if made = append(made, edit); edit.Removes != nil {
			fieldpath.Remove(object, inObject(edit.Removes))
		} else {
			fieldpath.Set(object, inObject(edit.Path), edit.To)
		}
	}
	return made
}

// newImage is an edit that no operator can overlook.
func (f *Fixture) newImage() fixtures.Edit {
	f.images++
	first := f.kind.PodSpec().With(fieldpath.Field("containers"), fieldpath.Index(0), fieldpath.Field("image"))
	return fixtures.Edit{Path: fieldpath.Find(f.built.Object, first, f.kind.ListKeys)[0].Path, To: fmt.Sprint("registry.k8s.io/pause", record.UpdatedImage, "-", f.images)}
}
