package driver

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// create handles a request that succeeded although its answer was an error, so that the retry gets AlreadyExists.
// It then returns the first recorded revision, since the tool may already have changed the live object.

func (f *Fixture) create(ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured, options metav1.CreateOptions) (*unstructured.Unstructured, error) {
	noting, repeated := launch.NoteRepeats(ctx)
	stored, err := f.api(resource).Create(noting, object, options)
	if !apierrors.IsAlreadyExists(err) || !repeated() {
		return stored, err
	}
	if _, isOffline := f.tool.driver.(offline); isOffline {
		return f.api(resource).Get(ctx, object.GetName(), metav1.GetOptions{}) // nothing else writes, and nothing is watched
	}
	if first := f.revisionAfter(ctx, ""); first != nil {
		return first, nil
	}
	return nil, err
}

func (f *Fixture) replace(ctx context.Context, object *unstructured.Unstructured, edits []fixtures.Edit) (*unstructured.Unstructured, error) {
	noting, repeated := launch.NoteRepeats(ctx)
	stored, err := f.api(f.Resource).Update(noting, object, metav1.UpdateOptions{})
	if !apierrors.IsConflict(err) || !repeated() {
		return stored, err
	}
	next := f.revisionAfter(ctx, object.GetResourceVersion())
	lacks := func(edit fixtures.Edit) bool {
		path := f.inObject(edit.Path)
		return !diff.Equal(fieldpath.Get(next.Object, path), fieldpath.Get(object.Object, path))
	}
	if next == nil || slices.ContainsFunc(edits, lacks) {
		return nil, err
	}
	return next, nil
}

// revisionAfter waits for the watch to show a revision newer than version. It is nil on a timeout.
func (f *Fixture) revisionAfter(ctx context.Context, version string) (next *unstructured.Unstructured) {
	ctx, cancel := context.WithTimeout(ctx, f.job.Timeout)
	defer cancel()
	_ = f.await(ctx, func(judge.Progress) bool {
		f.tool.recorder.read(func(e *judge.Evidence) {
			if object := e.RevisionAfter(f.Name, version); object != nil {
				next = &unstructured.Unstructured{Object: object}
			}
		})
		return next != nil
	})
	return next
}
