package driver

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
)

// tries is how often we make a write, or run a one-shot tool, that met what may be a passing error.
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
			t.running.AwaitAdmissions()
		}
		var callFailed bool
		t.recorder.read(func(e *judge.Evidence) { callFailed = e.CallFailed(f.Name, step.Began) })
		if callFailed {
			// A crash shows in the connection before it does in the process.
			pause(ctx, time.Duration(try)*100*time.Millisecond)
		}
		if passing := callFailed || action == record.RunTool && f.progress().MayRetry; err != nil && passing && try < tries && !t.running.Dead() {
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
	return f.tool.namespace.Dynamic.Resource(resource).Namespace(f.tool.namespace.Name)
}

func unmanaged(object *unstructured.Unstructured) record.JSON {
	if object == nil {
		return nil
	}
	object.SetManagedFields(nil)
	return record.ToJSON(object.Object)
}

var forReal, asDryRun = metav1.CreateOptions{}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// storeWithoutTool learns the fixture's baseline.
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
		stored, err := f.api(f.kind.GVR).Create(ctx, object, options)
		if step.Stored = unmanaged(stored); err == nil && options.DryRun == nil {
			f.noteWrite(step, stored, nil)
		}
		return err
	})
}

// createBeforeTool creates the object while the tool has no webhook in the way.
func (f *Fixture) createBeforeTool(ctx context.Context) error {
	if f.PodSpec != nil {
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
	return f.write(ctx, func(api dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return api.Create(ctx, object, forReal)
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
