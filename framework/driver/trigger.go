package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

// These carry out the steps of the profile.

// The profile's keys that hold steps.
const (
	givenSteps   = "given"
	triggerSteps = "trigger"
)

// triggerFirst is the last of what should make the tool do its job.
func (f *Fixture) triggerFirst(ctx context.Context) error {
	err := f.trigger(ctx)
	if err == nil {
		f.mark(record.Triggered, "")
	}
	return err
}

// trigger runs the profile's trigger, with a new value of ${attempt}.
func (f *Fixture) trigger(ctx context.Context) error { return f.triggerWith(ctx, f.profile.Trigger) }

func (f *Fixture) triggerWith(ctx context.Context, steps []profile.Step) error {
	f.attempts++
	return f.runSteps(ctx, triggerSteps, steps)
}

// repeatableSteps are those of the trigger that do something new each time.
func (f *Fixture) repeatableSteps() []profile.Step {
	return slices.DeleteFunc(slices.Clone(f.profile.Trigger), func(step profile.Step) bool { return !profile.Mentions(step, "attempt") })
}

func (f *Fixture) runSteps(ctx context.Context, key string, steps []profile.Step) error {
	// Ports and folders are those of the tool's current start.
	maps.Copy(f.vars, f.scenario.running.tool.Host.Vars())
	maps.Copy(f.vars, profile.Vars{"case": f.Name, "kind": f.kind.Name, "attempt": strconv.Itoa(f.attempts)})
	for _, step := range steps {
		action := f.actionOf(key, step)
		err := f.step(ctx, action, func(recorded *record.Step) error {
			recorded.Name = nameOf(key, step)
			written, err := f.runStep(ctx, step, recorded)
			if err != nil && action != record.RunTool {
				return fmt.Errorf("%s: %w", key, err)
			}
			if err == nil {
				f.noteStepsWrite(key, written, recorded)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Fixture) actionOf(key string, step profile.Step) record.Action {
	switch {
	case key == givenSteps:
		return record.Prepare
	case step.Exec != nil && f.scenario.running.tool.OneShot():
		return record.RunTool
	}
	return record.Write
}

func nameOf(key string, step profile.Step) string {
	if step.Exec != nil {
		return fmt.Sprintf("the %s step %q", key, strings.Join(step.Exec, " "))
	}
	return "a " + key + " step"
}

func (f *Fixture) runStep(ctx context.Context, step profile.Step, recorded *record.Step) (written steps.Write, err error) {
	s := f.scenario
	recorded.CarriesPart = len(profile.Places(step.Apply)) > 0 && strings.Contains(fmt.Sprint(step.Apply["apiVersion"]), ".")
	if step, err = f.expand(ctx, step); err != nil {
		return written, err
	}
	run := func(ctx context.Context) error {
		written, err = s.running.tool.Steps.Run(ctx, step, profile.Target{APIVersion: f.object.GetAPIVersion(), Kind: f.Kind, Name: f.storedAs})
		if err != nil {
			return errors.Join(err, ctx.Err())
		}
		return nil
	}
	if step.WaitFor != nil {
		err = f.waitForTool(strings.TrimSpace(step.WaitFor.Kind+" "+step.WaitFor.Path), func() error { return run(ctx) })
		return written, err
	}
	if step.Exec != nil {
		defer s.takeSlot()()
	}
	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	if err = run(limited); err == nil && step.Exec != nil && !s.running.tool.OneShot() && f.isStored {
		f.noteEffectOfExec(limited, recorded)
	}
	return written, err
}

// expand fills in a step's variables. ${fixture} and ${pod} are the object as it is stored now.
func (f *Fixture) expand(ctx context.Context, step profile.Step) (profile.Step, error) {
	if profile.Mentions(step, "fixture") || profile.Mentions(step, "pod") {
		stored, err := f.api().Get(ctx, f.storedAs, metav1.GetOptions{})
		if err != nil {
			return step, err
		}
		// What is handed to the tool counts as read by it.
		if f.Planted && (step.HTTP != nil || step.Exec != nil && f.scenario.running.tool.OneShot()) {
			plant.Into(stored.Object)
			f.mark(record.Handed, "")
		}
		f.vars["fixture"] = stored.Object
		if f.Places == nil {
			f.setPodVar(stored.Object)
		}
	}
	if step.Patch != nil {
		step.Patch = new(*step.Patch)
		step.Patch.Merge = profile.WithoutMissingParts(step.Patch.Merge, f.vars)
	}
	step.Apply = profile.WithoutMissingParts(step.Apply, f.vars)
	return profile.Expand(step, f.vars)
}

// noteEffectOfExec reads the fixture, since the writes of an exec step are not seen.
func (f *Fixture) noteEffectOfExec(ctx context.Context, recorded *record.Step) {
	api := f.scenario.Namespace.Metadata.Resource(f.Resource).Namespace(f.object.GetNamespace())
	stored, err := api.Get(ctx, f.storedAs, metav1.GetOptions{})
	recorded.Opaque, recorded.Deleted = true, apierrors.IsNotFound(err)
	if err == nil {
		recorded.Version, recorded.Deleted = stored.ResourceVersion, stored.DeletionTimestamp != nil
	}
}

func (f *Fixture) noteStepsWrite(key string, written steps.Write, recorded *record.Step) {
	object := written.Object
	if object == nil {
		return
	}
	if object.GetName() == f.storedAs && object.GetKind() == f.Kind {
		f.noteWrite(recorded, object)
		if written.Asked != nil {
			recorded.Asked = record.ToJSON(written.Asked)
		}
		return
	}
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	if key == givenSteps {
		applied := timeline.ObjectRef{Resource: resource, Namespace: object.GetNamespace(), Name: object.GetName()}
		f.given.Store(new(append(slices.Clone(f.givenObjects()), applied)))
	}
	// No watch follows most kinds, and the tool must keep a status that a step gave one of them.
	if written.Asked["status"] != nil {
		stored := withoutManagedFields(object)
		revision := &record.Revision{Resource: resource, Meta: record.MetaOf(stored), Object: stored, ByProfile: true}
		f.scenario.recorder.Add(record.Event{Revision: revision})
	}
}
