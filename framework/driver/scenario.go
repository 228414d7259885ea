package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver/wait"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/watch"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// timeoutsPerStart limits one start of the tool, beside the watch, however many batches are split.
const timeoutsPerStart = 20

// A Scenario is one recording in the making. Its steps return no errors. After the first error, which goes on
// record and makes the results inconclusive, they do nothing. Neither do they once the tool has stopped.
type Scenario struct {
	*toolProcess
	// ctx ends with that error as its cause.
	ctx      context.Context
	clock    clock.Clock
	toolType toolType
	recorder *recorder
	watches  *watch.Watches
	// slots bounds our own writes, each of which may wait on a webhook.
	slots chan struct{}
	// inputTurn makes a filter's runs take turns, since ${input} has one fixed path.
	inputTurn sync.Mutex
	conflicts conflicts

	families []*family
	fixtures []*Fixture
	// running is nil while the tool is down.
	running, lastStart *start
	// startUp is how long the tool took to handle its first controls.
	startUp time.Duration
	// earlierReaction is the longest that it has kept us waiting in earlier starts.
	earlierReaction time.Duration
	// losingFields are the batches whose new fields are being removed.
	losingFields []*Fixture
	// toolStopped says that the tool worked, and later exited or ignored plain fixtures.
	toolStopped bool
	// failedAsAWhole says that the recording ended early, or that the tool exited without having worked.
	failedAsAWhole bool
	// handledAt is when the tool had handled the fixtures that are then left alone.
	handledAt time.Time
}

// A start is one process of the tool.
type start struct {
	tool *launch.Tool
	// again starts the tool as it was started this time.
	again  func()
	waiter *wait.Waiter
	// alive ends when the tool exits, or has had all its time.
	alive context.Context
	end   context.CancelFunc
	// listens says that the tool has answered a trigger.
	listens bool
	// exited says that it ended before it was told to. It is set as the tool is stopped.
	exited          bool
	namespaceLabels map[string]string
}

func newScenario(parent context.Context, process *toolProcess, header record.Header) *Scenario {
	ctx, abort := context.WithCancelCause(parent)
	s := &Scenario{
		toolProcess: process, ctx: ctx, clock: clock.RealClock{}, toolType: toolTypes[process.Profile.Type],
		recorder: newRecorder(process.Job, header, abort), slots: make(chan struct{}, parallelWrites),
	}
	namespace := process.Namespace
	s.watches = &watch.Watches{Client: namespace.Core.RESTClient(), Metadata: namespace.Metadata, Record: s.recorder.Add}
	if s.Cluster.Shared {
		s.watches.Namespace, s.watches.Selector = namespace.Name, namespace.Selector() // the rest is none of our business
	}
	for _, planned := range process.families {
		s.families = append(s.families, &family{Family: planned})
	}
	return s
}

// fail ends the recording if there is an error.
func (s *Scenario) fail(err error) {
	if err != nil {
		s.recorder.abort(err)
	}
}

// isRunning says that there is a tool to try something on.
func (s *Scenario) isRunning() bool {
	return s.running != nil && s.running.alive.Err() == nil && !s.toolStopped
}

// StartTool starts the tool, and returns once it is ready.
// The tool's setup is applied first. Then beforehand, which may be nil, can create the objects that the tool will find.
func (s *Scenario) StartTool(beforehand func()) {
	if beforehand != nil {
		beforehand = sync.OnceFunc(beforehand)
	}
	s.launch(&s.Build, nil, beforehand)
}

// StartToolWithPlanting starts it so that it reads a field that no Kubernetes version has, in the fixtures made for that.
func (s *Scenario) StartToolWithPlanting() { s.launch(&s.Build, plant.New(plantedPrefix), nil) }

// StartOldBuild starts the build that the tool is compared with.
func (s *Scenario) StartOldBuild() { s.launch(s.Predecessor, nil, nil) }

func (s *Scenario) launch(build *plan.Build, planter *plant.Planter, beforehand func()) {
	err := s.tryToLaunch(build, planter, beforehand)
	if errors.Is(err, launch.ErrNotStarted) && s.running != nil && s.running.tool.Dead() && s.Predecessor == nil {
		// One exit as it starts may be chance, as when a port was taken.
		err = s.tryToLaunch(build, planter, beforehand)
	} else if err == nil {
		s.running.again = func() { s.fail(s.tryToLaunch(build, planter, beforehand)) }
	}
	if errors.Is(err, launch.ErrNotStarted) && s.hasWorked() {
		s.toolStopped = true
	}
	s.fail(err)
}

func (s *Scenario) tryToLaunch(build *plan.Build, planter *plant.Planter, beforehand func()) error {
	s.StopTool()
	if err := context.Cause(s.ctx); err != nil {
		return err
	}
	s.toolStopped = false
	s.forgetToolsState()
	s.running = &start{waiter: &wait.Waiter{Clock: s.clock, Ping: s.ping}}
	s.running.alive, s.running.end = context.WithTimeout(s.ctx, timeoutsPerStart*(s.Timeout+s.Settle)+s.Watch)
	s.running.tool = &launch.Tool{
		Namespace: s.Namespace, Build: build, Recorder: s.recorder, LogName: s.logName(build), Planter: planter,
		OnDemand: s.Profile.RunsOnManifests(), BeforeStart: beforehand, BeforeWrite: s.beforeToolWrites,
	}
	s.recorder.Add(record.Event{Tool: &record.Tool{State: record.Started, Planted: planter != nil}})
	s.followResources(nil)
	if err := s.running.tool.Start(s.ctx); err != nil {
		return err
	}
	go func(running *start) {
		select {
		case <-running.tool.Exited:
			running.end()
		case <-running.alive.Done():
		}
	}(s.running)

	namespace, err := s.Namespace.Core.Namespaces().Get(s.ctx, s.Namespace.Name, metav1.GetOptions{})
	if err == nil {
		s.running.namespaceLabels = namespace.Labels
	}
	s.Namespace.Progress("testing")
	return err
}

func (s *Scenario) logName(build *plan.Build) string {
	switch {
	case build == s.Predecessor:
		return "tool-old" + s.Suffix
	case s.recorder.recording.Auxiliary:
		return "tool-retries" + s.Suffix
	}
	return "tool" + s.Suffix
}

func (s *Scenario) ping(ctx context.Context) {
	_, _ = s.Namespace.Core.Namespaces().Get(ctx, s.Namespace.Name, metav1.GetOptions{})
}

// beforeToolWrites is called by the proxy, for each write of the tool.
func (s *Scenario) beforeToolWrites(ctx context.Context, request *record.Request) {
	s.causeConflict(ctx, request)
	request.DryRun = request.DryRun || s.recorder.isMuted(request)
}

// StopTool stops the tool, and reads everything once more.
func (s *Scenario) StopTool() {
	if s.running == nil {
		return
	}
	s.endPhase()
	isBuiltIn := func(resource schema.GroupVersionResource) bool {
		return slices.ContainsFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool { return kind.GVR == resource })
	}
	// Reading a custom resource may take the tool's conversion webhook.
	s.readOnceMore(func(resource schema.GroupVersionResource) bool { return !isBuiltIn(resource) && !s.running.tool.Dead() })
	s.running.end()
	s.running.exited = s.running.tool.Dead()
	// If a field was planted, that may be the cause, and the next start will tell.
	s.toolStopped = (s.toolStopped || s.running.exited && s.hasWorked()) && s.running.tool.Planter == nil
	s.fail(s.running.tool.Stop(s.ctx))
	s.earlierReaction = max(s.earlierReaction, s.running.waiter.Reaction())
	s.lastStart, s.running = s.running, nil
	s.readOnceMore(isBuiltIn)
}

func (s *Scenario) readOnceMore(chosen func(schema.GroupVersionResource) bool) {
	ctx, cancel := context.WithTimeout(s.ctx, s.Timeout)
	defer cancel()
	names, err := s.watches.CatchUp(ctx, chosen)
	s.fail(err)
	for _, f := range s.fixtures {
		if f.isStored && names[f.Resource] != nil && !names[f.Resource][f.storedAs] {
			f.mark(record.Vanished, "")
		}
	}
}

// finish stops the tool, and puts on record why the recording ended early, if it did.
func (s *Scenario) finish(parent context.Context) {
	s.StopTool()
	s.watches.Close()
	defer s.recorder.abort(nil)

	err := context.Cause(s.ctx)
	s.failedAsAWhole = err != nil || s.neverStarts()
	end := &record.Tool{State: record.Broken, Cause: fmt.Sprint(err)}
	switch {
	case err == nil:
		return
	case parent.Err() != nil:
		end = &record.Tool{State: record.Interrupted}
	case errors.Is(err, launch.ErrNotStarted):
		end.State = record.NotStarted
	case errors.Is(err, launch.ErrSetupRefused):
		end.State = record.SetupRefused
	case errors.Is(err, errFull):
		end.State = record.Flooded
	}
	s.toolStopped = s.toolStopped && end.State == record.NotStarted
	s.recorder.Add(record.Event{Tool: end})
}
