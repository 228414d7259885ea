package driver

import (
	"context"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// These are kubeskew's own writes to a fixture.

var (
	bypassPath = fieldpath.Fields("metadata", "labels", record.BypassLabel)
	forReal    = metav1.CreateOptions{}
	asDryRun   = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
)

// api is that of the object which we create.
func (f *Fixture) api() dynamic.ResourceInterface { return f.apiOf(f.Resource) }

func (f *Fixture) apiOf(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return f.scenario.Namespace.Dynamic.Resource(resource).Namespace(f.built.GetNamespace())
}

// createUnseen creates the object so that the tool's webhooks play no part.
func (f *Fixture) createUnseen(ctx context.Context) error {
	switch {
	case f.Places != nil:
		return f.createThroughTool(ctx) // its baseline is a dry run of the fixture in any case
	case f.WithStatus:
		return f.storeWithoutTool(ctx, forReal)
	}
	return f.store(ctx, f.built, forReal) // no webhook is registered yet
}

// storeWithoutTool creates the fixture past the tool's webhooks, to learn its baseline.
func (f *Fixture) storeWithoutTool(ctx context.Context, options metav1.CreateOptions) error {
	return f.store(ctx, f.pastWebhooks(f.built), options)
}

// pastWebhooks gives the object with the label that the tool's webhooks are not called for, if it has any.
func (f *Fixture) pastWebhooks(object *unstructured.Unstructured) *unstructured.Unstructured {
	if len(f.scenario.running.tool.Webhooks) > 0 {
		object = object.DeepCopy()
		fieldpath.Set(object.Object, bypassPath, "true")
	}
	return object
}

func (f *Fixture) store(ctx context.Context, object *unstructured.Unstructured, options metav1.CreateOptions) error {
	isForReal := options.DryRun == nil
	return f.step(ctx, record.Baseline, func(step *record.Step) error {
		defer f.scenario.takeSlot()()
		stored, err := f.create(ctx, f.kind.GVR, f.withoutStatus(object), options)
		if apierrors.IsInvalid(err) {
			f.noteClashWithOptIn(ctx)
		}
		if err == nil && isForReal && object.Object["status"] != nil {
			stored, err = f.writeStatus(ctx, stored)
		}
		step.Stored = withoutManagedFields(stored)
		if err == nil && isForReal {
			f.noteWrite(step, stored)
		}
		return err
	})
}

// withoutStatus strips the status of a built-in kind, which is written through the subresource.
// A sampled kind keeps it, as it may have no subresource.
func (f *Fixture) withoutStatus(object *unstructured.Unstructured) *unstructured.Unstructured {
	if f.kind.Sampled {
		return object
	}
	rest := maps.Clone(object.Object)
	delete(rest, "status")
	return &unstructured.Unstructured{Object: rest}
}

func withoutManagedFields(object *unstructured.Unstructured) record.JSON {
	if object == nil {
		return nil
	}
	object.SetManagedFields(nil)
	return record.ToJSON(object.Object)
}

// writeStatus sets the status, as a kubelet or a controller would.
func (f *Fixture) writeStatus(ctx context.Context, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	patch := record.ToJSON(map[string]any{"status": f.built.Object["status"]})
	patched, err := f.apiOf(f.kind.GVR).Patch(ctx, f.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if apierrors.IsNotFound(err) && f.kind.Sampled {
		return stored, nil // it has no such subresource
	}
	return patched, err
}

// writeStatusAgain shows the status to a webhook that is registered for it.
func (f *Fixture) writeStatusAgain(ctx context.Context) error {
	return f.write(ctx, func() (*unstructured.Unstructured, error) {
		stored, err := f.api().Patch(ctx, f.Name, types.MergePatchType, []byte("{}"), metav1.PatchOptions{}, "status")
		if apierrors.IsNotFound(err) {
			return f.api().Get(ctx, f.Name, metav1.GetOptions{})
		}
		return stored, err
	})
}

// dropBypassLabel removes the label, so that the webhooks see an update. Every kind allows this one.
func (f *Fixture) dropBypassLabel(ctx context.Context) error {
	patch := map[string]any{}
	fieldpath.Set(patch, bypassPath, nil)
	return f.write(ctx, func() (*unstructured.Unstructured, error) {
		return f.api().Patch(ctx, f.Name, types.MergePatchType, record.ToJSON(patch), metav1.PatchOptions{})
	})
}

func (f *Fixture) createThroughTool(ctx context.Context) error {
	if err := f.storeWithoutTool(ctx, asDryRun); err != nil {
		return err
	}
	object := f.object
	if f.Generated {
		object = object.DeepCopy()
		object.SetName("")
	}
	return f.write(ctx, func() (*unstructured.Unstructured, error) { return f.create(ctx, f.Resource, object, forReal) })
}

// write writes the object as a user would, through the tool's webhooks and CRD.
func (f *Fixture) write(ctx context.Context, send func() (*unstructured.Unstructured, error)) error {
	return f.step(ctx, record.Write, func(step *record.Step) error {
		defer f.scenario.takeSlot()()
		stored, err := send()
		if err == nil {
			f.noteWrite(step, stored)
		}
		return err
	})
}

func (f *Fixture) noteWrite(step *record.Step, stored *unstructured.Unstructured) {
	step.Version = stored.GetResourceVersion()
	f.isStored, f.storedAs = true, stored.GetName()
}

// create copes with a request that succeeded although its answer was an error, so that the retry gets AlreadyExists.
// It then returns the first recorded revision, since the tool may have changed the live object already.
func (f *Fixture) create(
	ctx context.Context, resource schema.GroupVersionResource, object *unstructured.Unstructured, options metav1.CreateOptions,
) (*unstructured.Unstructured, error) {
	noting, wasRepeated := launch.NoteRepeats(ctx)
	stored, err := f.apiOf(resource).Create(noting, object, options)
	if !apierrors.IsAlreadyExists(err) || !wasRepeated() {
		return stored, err
	}
	if f.Filtered { // nothing else writes, and nothing is watched
		return f.apiOf(resource).Get(ctx, object.GetName(), metav1.GetOptions{})
	}
	if first := f.revisionAfter(ctx, ""); first != nil {
		return first, nil
	}
	return nil, err
}

// revisionAfter is the first revision that is newer than a resource version. It is nil if the watch does not show one in time.
func (f *Fixture) revisionAfter(ctx context.Context, version string) *unstructured.Unstructured {
	ctx, cancel := context.WithTimeout(ctx, f.job.Timeout)
	defer cancel()
	var next timeline.Object
	err := f.pollLog(ctx, func(log *timeline.Log) bool {
		next = log.RevisionAfter(f.Name, version)
		return next != nil
	})
	if err != nil {
		return nil
	}
	return (&unstructured.Unstructured{Object: next}).DeepCopy()
}

// pollLog returns once the recording shows something.
func (f *Fixture) pollLog(ctx context.Context, isShown func(*timeline.Log) bool) error {
	return wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return ask(f.scenario.recorder, isShown), nil
	})
}
