package driver

import (
	"context"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
)

// tries is how often a write, or a run of a one-shot tool, is tried when the error may be temporary.
const tries = 3

// errHalted ends the work on a fixture. The recording says why.
var errHalted = errors.New("a step has failed")

var bypassPath = fieldpath.Fields("metadata", "labels", record.BypassLabel)

// step does something for the fixture, and records how it ended.
func (f *Fixture) step(ctx context.Context, action record.Action, do func(*record.Step) error) error {
	t := f.tool
	for try := 1; !f.progress().Halted; try++ {
		step := &record.Step{Fixture: f.Name, Action: action, Began: t.recorder.Position()}
		err := do(step)
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		}
		if action == record.Write || action == record.RunTool {
			t.running.AwaitAdmissions(ctx)
		}
		var callFailed bool
		t.recorder.read(func(e *judge.Evidence) { callFailed = e.CallFailed(f.Name, step.Began) })
		if callFailed {
			// If the tool crashed, its connection fails before its process is seen to exit. Wait for that.
			pause(ctx, time.Duration(try)*100*time.Millisecond)
		}
		if transient := callFailed || action == record.RunTool && f.progress().MayRetry; err != nil && transient && try < tries && !t.running.Dead() {
			continue
		}
		step.Failure = t.failureOf(err)
		step.ToolDown = t.running.Dead()
		if t.recorder.Add(record.Event{Step: step}); !f.progress().Halted {
			return nil
		}
	}
	return errHalted
}

func (f *Fixture) mark(state record.FixtureState, detail string) {
	f.tool.recorder.Add(record.Event{Mark: &record.Mark{Fixture: f.Name, State: state, Detail: detail}})
}

func (f *Fixture) progress() judge.Progress {
	now, _ := f.tool.recorder.follow(f.Name)
	return now
}

// await returns once a condition holds.
func (f *Fixture) await(ctx context.Context, holds func(judge.Progress) bool) error {
	for {
		now, changed := f.tool.recorder.follow(f.Name)
		if holds(now) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

func (f *Fixture) api(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return f.tool.namespace.Dynamic.Resource(resource).Namespace(f.built.GetNamespace())
}

func unmanaged(object *unstructured.Unstructured) record.JSON {
	if object == nil {
		return nil
	}
	object.SetManagedFields(nil)
	return record.ToJSON(object.Object)
}

var forReal, asDryRun = metav1.CreateOptions{}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// storeWithoutTool creates the fixture past the tool's webhooks, to learn its baseline.
func (f *Fixture) storeWithoutTool(ctx context.Context, options metav1.CreateOptions) error {
	object := f.built
	if len(f.tool.running.Webhooks) > 0 {
		object = object.DeepCopy()
		fieldpath.Set(object.Object, bypassPath, "true")
	}
	return f.store(ctx, object, options)
}

func (f *Fixture) store(ctx context.Context, object *unstructured.Unstructured, options metav1.CreateOptions) error {
	return f.step(ctx, record.Baseline, func(step *record.Step) error {
		defer f.tool.takeSlot()()
		stored, err := f.create(ctx, f.kind.GVR, withoutStatus(f.kind, object), options)
		if err == nil && object.Object["status"] != nil && options.DryRun == nil {
			stored, err = f.writeStatus(ctx, stored)
		}
		if step.Stored = unmanaged(stored); err == nil && options.DryRun == nil {
			f.noteWrite(step, stored, nil)
		}
		return err
	})
}

// withoutStatus strips the status of a built-in kind, which is written through the subresource.
// A sampled kind keeps it, as it may have no subresource.
func withoutStatus(kind fixtures.Kind, object *unstructured.Unstructured) *unstructured.Unstructured {
	if kind.Sampled {
		return object
	}
	rest := maps.Clone(object.Object)
	delete(rest, "status")
	return &unstructured.Unstructured{Object: rest}
}

// writeStatus sets the status, as a kubelet or a controller would. It returns stored if the kind has no status subresource.
func (f *Fixture) writeStatus(ctx context.Context, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	patch := record.ToJSON(map[string]any{"status": f.built.Object["status"]})
	patched, err := f.api(f.kind.GVR).Patch(ctx, f.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if apierrors.IsNotFound(err) && f.kind.Sampled {
		return stored, nil
	}
	return patched, err
}

// writeStatusAgain shows the status to a webhook that is registered for it.
func (f *Fixture) writeStatusAgain(ctx context.Context) error {
	return f.write(ctx, func(api dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		stored, err := api.Patch(ctx, f.Name, types.MergePatchType, []byte("{}"), metav1.PatchOptions{}, "status")
		if apierrors.IsNotFound(err) {
			return api.Get(ctx, f.Name, metav1.GetOptions{})
		}
		return stored, err
	})
}

// dropBypassLabel removes the label, so that the webhooks see an update. Every kind allows this one.
func (f *Fixture) dropBypassLabel(ctx context.Context) error {
	patch := map[string]any{}
	fieldpath.Set(patch, bypassPath, nil)
	return f.write(ctx, func(api dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return api.Patch(ctx, f.Name, types.MergePatchType, record.ToJSON(patch), metav1.PatchOptions{})
	})
}

// createBeforeTool creates the object while the tool has no webhook in the way.
func (f *Fixture) createBeforeTool(ctx context.Context) error {
	if f.Places != nil {
		return f.createThroughTool(ctx)
	}
	return f.store(ctx, f.built, forReal)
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
	return f.write(ctx, func(dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return f.create(ctx, f.Resource, object, forReal)
	})
}

// write writes the object as a user would, through the tool's webhooks and CRD.
func (f *Fixture) write(ctx context.Context, do func(dynamic.ResourceInterface) (*unstructured.Unstructured, error)) error {
	return f.step(ctx, record.Write, func(step *record.Step) error {
		defer f.tool.takeSlot()()
		stored, err := do(f.api(f.Resource))
		if err == nil {
			f.noteWrite(step, stored, nil)
		}
		return err
	})
}

func (f *Fixture) noteWrite(step *record.Step, stored *unstructured.Unstructured, asked map[string]any) {
	if step.Version, f.created, f.storedAs = stored.GetResourceVersion(), true, stored.GetName(); asked != nil {
		step.Asked = record.ToJSON(asked)
	}
}
