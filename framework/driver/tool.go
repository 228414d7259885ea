package driver

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/watch"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// futurePrefix starts the names of the objects in which fields are planted.
const futurePrefix = "future-"

// A Tool is the tool under test while it is recorded. Its methods return no errors:
// after the first, which goes on record and makes the results inconclusive, they do nothing.
type Tool struct {
	// ctx ends with that error as its cause.
	ctx       context.Context
	name      string
	namespace *launch.Namespace
	job       *plan.Job
	driver    Driver
	recorder  *recorder
	watches   *watch.Watches
	planted   bool
	// isRound marks a status round. If the tool exits, it is not restarted: the next round finds the cause.
	isRound bool
	slots   chan struct{} // bounds our own writes, which may each wait on a webhook

	running         *launch.Tool
	pace            *pace
	namespaceLabels map[string]string
	// beforeStart runs just before the tool's first start. early are the fixtures that it made.
	beforeStart func()
	early       []*Fixture
	falseStarts int
	controls    map[plan.Family]*Fixture
	// contested has the objects that were given a conflict, and retrying those that the tool has not written to since.
	contested, retrying sync.Map

	mu       sync.Mutex
	fixtures []*Fixture
}

// Record runs a script, stops the tool, and returns all that happened.
func Record(parent context.Context, namespace *launch.Namespace, job *plan.Job, name string, script func(*Tool)) (recording *record.Recording) {
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)
	r := newRecorder(job, name, abort)
	t := &Tool{
		ctx: ctx, name: name, namespace: namespace, job: job, driver: drivers[job.Profile.Type], recorder: r, slots: make(chan struct{}, 8),
		watches:  &watch.Watches{Client: namespace.Core.RESTClient(), Metadata: namespace.Metadata, Record: r.Add},
		controls: map[plan.Family]*Fixture{},
	}
	if job.Cluster.Shared {
		t.watches.Namespace, t.watches.Selector = namespace.Name, namespace.Selector() // the rest is none of our business
	}
	// A script's failed assertion is a panic, and must not leave the tool running.
	defer func() {
		t.Stop()
		t.watches.Close()
		switch err := context.Cause(ctx); {
		case parent.Err() != nil:
			r.Add(record.Event{Tool: &record.Tool{State: record.Interrupted}})
		case errors.Is(err, launch.ErrNotStarted):
			r.Add(record.Event{Tool: &record.Tool{State: record.NotStarted, Cause: err.Error()}})
		case errors.Is(err, launch.ErrSetupRefused):
			r.Add(record.Event{Tool: &record.Tool{State: record.SetupRefused, Cause: err.Error()}})
		case errors.Is(err, errFull):
			r.Add(record.Event{Tool: &record.Tool{State: record.Flooded, Cause: err.Error()}})
		case err != nil && !errors.Is(err, errChoked):
			r.Add(record.Event{Tool: &record.Tool{State: record.Broken, Cause: err.Error()}})
		}
		if ctx.Err() == nil && !job.Installed || t.isRound {
			t.clearAway(parent)
		}
		recording = &record.Recording{Header: r.recording.Header, Events: r.recording.Events}
		recording.Planted = t.planted
	}()
	script(t)
	return nil
}

// HeaderOf returns the header for a job's recording.
func HeaderOf(job *plan.Job, name string) record.Header {
	header := record.Header{Format: record.Format, Name: name, K8s: job.K8s(), Namespace: job.Namespace(), Installed: job.Installed, HasControllers: job.Cluster.HasControllers, Vars: job.Profile.Vars}
	for _, own := range job.Own {
		header.Own = append(header.Own, record.ToJSON(own.Object))
	}
	return header
}

func (t *Tool) fail(err error) {
	if err != nil {
		t.recorder.abort(err)
	}
}

// Skip ends the recording with the tool not started, and this reason.
func (t *Tool) Skip(reason string) {
	t.recorder.Add(record.Event{Tool: &record.Tool{State: record.NotStarted, Cause: reason}})
}

// Plant shows the tool a field that no Kubernetes version has, in all fixtures. Call it before Start.
func (t *Tool) Plant() { t.planted = true }

// Start starts the tool, and returns once it is ready.
func (t *Tool) Start() { t.start(&t.job.Build, "") }

// StartOldBuild starts the build that the tool is compared with.
func (t *Tool) StartOldBuild() { t.start(t.job.Predecessor, "-old") }

func (t *Tool) start(build *plan.Build, logSuffix string) {
	if t.Stop(); t.ctx.Err() != nil {
		return
	}
	_, isOnDemand := t.driver.(onDemand)
	logName := strings.TrimSuffix("tool-"+t.name, "-main") + logSuffix
	t.running = &launch.Tool{Namespace: t.namespace, Build: build, Recorder: t.recorder, LogName: logName, OnDemand: isOnDemand, BeforeStart: t.beforeStart, BeforeWrite: t.contest}
	if t.pace = newPace(); t.planted {
		t.running.Planter = plant.New(futurePrefix)
	}
	t.recorder.Add(record.Event{Tool: &record.Tool{State: record.Started}})
	t.watch(nil)
	if err := t.running.Start(t.ctx); err != nil {
		if !errors.Is(err, launch.ErrNotStarted) || !t.restartAfterFalseStart() {
			t.fail(err)
		}
		return
	}
	namespace, err := t.namespace.Core.Namespaces().Get(t.ctx, t.namespace.Name, metav1.GetOptions{})
	if t.fail(err); err == nil {
		t.namespaceLabels = namespace.Labels
	}
}

// restartAfterFalseStart restarts a tool that exited before it acted, since that may be chance.
// After a second exit, it deletes the pre-existing fixtures, if any, and tries a third time.
func (t *Tool) restartAfterFalseStart() (restarted bool) {
	var acted bool
	if t.recorder.read(func(e *judge.Evidence) { acted = e.Acted() }); acted || t.ctx.Err() != nil || t.running == nil || !t.running.Dead() || t.job.Predecessor != nil || t.isRound {
		return false
	}
	if t.falseStarts++; t.falseStarts > 1 && len(t.early) == 0 {
		return false
	}
	if t.Stop(); t.falseStarts > 1 {
		t.early = nil
		t.clearAway(t.ctx)
	}
	t.Start()
	return true
}

// Stop stops the tool, and reads everything once more. A custom resource
// is read first, since that may take the tool's conversion webhook.
func (t *Tool) Stop() {
	if t.running == nil {
		return
	}
	builtIn := func(resource schema.GroupVersionResource) bool {
		return slices.ContainsFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool { return kind.GVR == resource })
	}
	t.readOnceMore(func(resource schema.GroupVersionResource) bool { return !builtIn(resource) && !t.running.Dead() })
	t.fail(t.running.Stop(t.ctx))
	t.running = nil
	t.readOnceMore(builtIn)
}

func (t *Tool) readOnceMore(chosen func(schema.GroupVersionResource) bool) {
	ctx, cancel := context.WithTimeout(t.ctx, t.job.Timeout)
	defer cancel()
	names, err := t.watches.CatchUp(ctx, chosen)
	t.fail(err)
	for _, f := range t.fixtures {
		if names[f.Resource] != nil && !names[f.Resource][f.storedAs] && f.created {
			f.mark(record.Vanished, "")
		}
	}
}

// clearAway deletes what this process of the tool left, so that the next does not see it. Errors are ignored.
func (t *Tool) clearAway(ctx context.Context) {
	if t.job.Keep && !t.isRound || t.planted {
		return
	}
	var leftovers map[judge.Object]bool
	t.recorder.read(func(e *judge.Evidence) { leftovers = e.Leftovers() })
	var clearing sync.WaitGroup
	for object, mayBeHeld := range leftovers {
		if object.Name == "" {
			continue
		}
		release := t.takeSlot()
		clearing.Go(func() {
			defer release()
			api := t.namespace.Metadata.Resource(object.Resource).Namespace(object.Namespace)
			if mayBeHeld {
				_, _ = api.Patch(ctx, object.Name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
			}
			_ = api.Delete(ctx, object.Name, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)})
		})
	}
	clearing.Wait()
}

func (t *Tool) takeSlot() (release func()) {
	t.slots <- struct{}{}
	return func() { <-t.slots }
}

func (t *Tool) failureOf(err error) record.Failure {
	if err == nil {
		return record.Failure{}
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	failure := record.Failure{Error: cmp.Or(err.Error(), "it failed"), TimedOut: errors.Is(err, context.DeadlineExceeded)}
	failure.Exited = exited && !failure.TimedOut
	if refusal := apierrors.APIStatus(nil); errors.As(err, &refusal) {
		failure.Status = ptr.To(refusal.Status())
	}
	return failure
}
