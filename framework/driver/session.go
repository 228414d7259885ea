package driver

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// A Session makes the recordings of one cluster.
type Session struct {
	Namespace *launch.Namespace
	// NeedsFixtureOf says whether a check's batch is to be made. With --checks, most are not.
	NeedsFixtureOf func(*fixtures.Check) bool

	recordings []*record.Recording
	// leftovers are those of the last recording. They are deleted only if another follows.
	leftovers []timeline.ObjectRef
	// possible has the situations that can arise for this tool, whether they were staged or not.
	possible []result.Situation
	// hopeless are the families whose plain fixture the tool ignored, or for which it did not start.
	hopeless []plan.Family
}

// A Script is a sequence of a Scenario's steps.
type Script func(*Scenario)

// Run records a script for one process of the tool.
// If some fixture stops the tool, Run finds out which, and records the script again without that one.
func (s *Session) Run(ctx context.Context, process plan.Process, name string, script Script) {
	p := &toolProcess{Session: s, Process: process, families: process.Families()}
	scenario := p.record(ctx, name, script)
	for attempt := 2; attempt <= mostAttempts && scenario.toolStopped && p.searchForCause(ctx, scenario); attempt++ {
		scenario = p.record(ctx, fmt.Sprint(name, "-", attempt), script)
	}
	p.retryRejectedStatuses(ctx, scenario)
	for _, family := range scenario.families {
		if family.response == ignores || scenario.failedAsAWhole {
			s.hopeless = append(s.hopeless, family.Family)
		}
	}
}

// RunRollouts records a script for the families that lead to Pods, less those that Run has found to be hopeless.
func (s *Session) RunRollouts(ctx context.Context, process plan.Process, script Script) {
	families := slices.DeleteFunc(process.RolloutFamilies(), func(family plan.Family) bool { return slices.Contains(s.hopeless, family) })
	if len(families) > 0 {
		p := &toolProcess{Session: s, Process: process, families: families, isForRollouts: true}
		p.record(ctx, record.Rollout, script)
	}
}

// A toolProcess is what a session has learnt about one command of the tool. Variants may have several.
type toolProcess struct {
	*Session
	plan.Process
	// families are those that get fixtures.
	families      []plan.Family
	isForRollouts bool
	// setAside are the checks that stop the tool, and get no more fixtures.
	setAside []*fixtures.Check
	// mustStartAlone says that the tool stops if it finds objects as it starts.
	mustStartAlone bool
	// needsCleanSlate says that it does not start while the objects that it made for itself are there.
	needsCleanSlate bool
	probes          int
}

// record runs a script, stops the tool, and keeps all that happened.
func (p *toolProcess) record(ctx context.Context, name string, script Script) *Scenario {
	p.clearAway(ctx, p.leftovers)
	header := HeaderOf(p.Job, name+p.Suffix)
	header.Number = len(p.recordings)
	scenario := newScenario(ctx, p, header)
	p.recordings = append(p.recordings, scenario.recorder.recording)

	// A failed assertion in a script is a panic, and must not leave the tool running.
	defer func() {
		scenario.finish(ctx)
		scenario.recorder.read(func(log *timeline.Log) { p.leftovers = log.Leftovers() })
	}()
	script(scenario)
	return scenario
}

// HeaderOf returns the header for a job's recording.
func HeaderOf(job *plan.Job, name string) record.Header {
	header := record.Header{
		Format: record.Format, Name: name, K8s: job.K8s(), Namespace: job.Namespace(),
		Installed: job.Installed, HasControllers: job.Cluster.HasControllers, Vars: job.Profile.Vars,
	}
	for _, own := range job.Own {
		header.Own = append(header.Own, record.ToJSON(own.Object))
	}
	return header
}

// Recordings are those made so far, in their order.
func (s *Session) Recordings() []*record.Recording { return s.recordings }

// ImpossibleSituations lists those that cannot arise for this tool, such as a conflict for one that never locks.
func (s *Session) ImpossibleSituations() []result.Situation {
	return slices.DeleteFunc(result.Situations(), func(situation result.Situation) bool {
		return slices.Contains(s.possible, situation)
	})
}

// WatchApplies says that the tool keeps running and calls the API server, so that it could write late.
func (s *Session) WatchApplies() bool { return slices.Contains(s.possible, result.Idle) }

func (s *Session) canArise(situations ...result.Situation) {
	s.possible = append(s.possible, situations...)
}

// clearAway deletes objects so that the tool's next process does not see them. One that stays is only in the way.
func (s *Session) clearAway(ctx context.Context, objects []timeline.ObjectRef) {
	inParallel(objects, func(object timeline.ObjectRef) {
		if object.Name == "" {
			return
		}
		api := s.Namespace.Metadata.Resource(object.Resource).Namespace(object.Namespace)
		if object.HasFinalizers {
			release := []byte(`{"metadata":{"finalizers":null}}`)
			_, _ = api.Patch(ctx, object.Name, types.MergePatchType, release, metav1.PatchOptions{})
		}
		_ = api.Delete(ctx, object.Name, inBackground)
	})
}

var inBackground = metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}
