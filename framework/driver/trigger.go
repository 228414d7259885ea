package driver

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// Patch edits the fixture as its owner would, like a profile's patch step. What it sets is not held against the tool.
func (f *Fixture) Patch(ctx context.Context, merge profile.Object) error {
	return f.run(ctx, record.Write, profile.Step{Patch: &profile.Patch{Merge: merge}})
}

// Trigger runs the profile's trigger, with a new value of ${attempt}.
func (f *Fixture) Trigger(ctx context.Context) error { return f.trigger(ctx, f.scenario.Trigger) }

func (f *Fixture) trigger(ctx context.Context, steps []profile.Step) error {
	if f.attempt++; f.attempt > 1 && len(steps) > 0 {
		f.mark(record.Retriggered, "")
	}
	f.vars["attempt"] = strconv.Itoa(f.attempt)
	return f.run(ctx, record.Write, steps...)
}

// triggerUntilWritten calls done after the first trigger.
func (f *Fixture) triggerUntilWritten(ctx context.Context, done func()) error {
	if err := f.Trigger(ctx); err != nil {
		return err
	}
	f.mark(record.Triggered, "")
	done()
	return f.repeatTrigger(ctx)
}

// run carries out steps of the profile.
func (f *Fixture) run(ctx context.Context, action record.Action, steps ...profile.Step) error {
	for _, step := range steps {
		action, key := action, "trigger"
		if action == record.Prepare {
			key = "given"
		} else if step.Exec != nil && f.tool.running.OneShot() {
			action = record.RunTool
		}
		err := f.step(ctx, action, func(recorded *record.Step) error {
			err := f.runOne(ctx, step, recorded)
			if err != nil && action != record.RunTool {
				err = fmt.Errorf("%s: %w", key, err)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Fixture) runOne(ctx context.Context, step profile.Step, recorded *record.Step) error {
	t := f.tool
	if profile.Mentions(step, "fixture") || profile.Mentions(step, "pod") {
		stored, err := f.api(f.Resource).Get(ctx, f.storedAs, metav1.GetOptions{})
		if err != nil {
			return err
		}
		// What is handed to the tool counts as read by it.
		if t.planted && (step.HTTP != nil || step.Exec != nil && t.running.OneShot()) {
			plant.Into(stored.Object)
			f.mark(record.Handed, "")
		}
		if f.vars["fixture"] = stored.Object; f.Places == nil {
			f.offerPodOf(stored.Object)
		}
	}
	if recorded.CarriesPart = len(profile.Places(step.Apply)) > 0 && strings.Contains(fmt.Sprint(step.Apply["apiVersion"]), "."); step.Patch != nil {
		step.Patch = new(*step.Patch)
		step.Patch.Merge = profile.WithoutMissingParts(step.Patch.Merge, f.vars)
	}
	step.Apply = profile.WithoutMissingParts(step.Apply, f.vars)
	step, err := profile.Expand(step, f.vars)
	if err != nil {
		return err
	}
	if step.Exec != nil {
		defer t.takeSlot()()
	}
	// A wait lasts as long as the fixture is followed.
	if step.WaitFor == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.job.Timeout)
		defer cancel()
	} else {
		f.mark(record.Waiting, strings.TrimSpace(step.WaitFor.Kind+" "+step.WaitFor.Path))
	}
	written, err := t.running.Steps.Run(ctx, step, profile.Target{APIVersion: f.object.GetAPIVersion(), Kind: f.Kind, Name: f.storedAs})
	if err != nil {
		return errors.Join(err, ctx.Err())
	}
	if step.WaitFor != nil {
		f.mark(record.Waiting, "")
		t.recorder.advance()
	}
	if object := written.Object; object != nil && object.GetName() == f.storedAs && object.GetKind() == f.Kind {
		f.noteWrite(recorded, object, written.Asked)
	} else if object != nil && written.Asked["status"] != nil {
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		stored := unmanaged(object)
		t.recorder.Add(record.Event{Revision: &record.Revision{Resource: resource, Meta: record.MetaOf(stored), Object: stored, ByProfile: true}})
	}
	if step.Exec != nil && !t.running.OneShot() && f.created {
		stored, err := t.namespace.Metadata.Resource(f.Resource).Namespace(f.object.GetNamespace()).Get(ctx, f.storedAs, metav1.GetOptions{})
		if recorded.Opaque, recorded.Deleted = true, apierrors.IsNotFound(err); err == nil {
			recorded.Version, recorded.Deleted = stored.ResourceVersion, stored.DeletionTimestamp != nil
		}
	}
	return nil
}
