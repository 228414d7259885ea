package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// These are the steps of suites/rollout.go. They need Kubernetes' controllers, and a node on which Pods become ready.

// CreateWorkloads creates, beside each control, a fixture with a sleep hook and gRPC probes, and triggers the tool.
func (s *Scenario) CreateWorkloads() {
	var all []*Fixture
	for _, family := range s.activeFamilies() {
		family.batches = s.enrol(family, record.Fixture{}, s.RolloutChecks(family.Family))
		all = append(all, family.batches...)
	}
	s.do(all, (*Fixture).createAndTrigger)
	s.awaitResponse(all)
}

// UpdateWorkloads changes the pod template of each fixture that has rolled out, as its owner would, and triggers the tool.
func (s *Scenario) UpdateWorkloads() {
	if s.Profile.RunsOnManifests() {
		return // a deployer has been run on an upgrade already
	}
	s.do(those(s.rollingOut(), func(f *Fixture) bool { return !f.hasStalled && f.wantsPods() }), func(f *Fixture, ctx context.Context) error {
		if f.Places != nil {
			return f.editAndTrigger(ctx, f.nudge())
		}
		return f.editAndTrigger(ctx, f.nextControlEdits())
	})
	s.awaitOwnSteps()
}

// rollingOut lists the controls and the fixtures beside them, if the tool has done its job and was not rejected.
func (s *Scenario) rollingOut() []*Fixture {
	all := s.gather(func(family *family) []*Fixture { return append([]*Fixture{family.control}, family.batches...) })
	return those(all, func(f *Fixture) bool { return f.progress().Acted && !f.progress().Halted })
}

// A Rollout is that of all the workloads that come of one fixture: itself, and what the tool makes of it.
type Rollout struct {
	fixture *Fixture
	// lacks is what was missing at the last look.
	lacks string
}

// A podRefusal is the server's answer to a controller, in the words of that controller's Event.
type podRefusal string

func (r podRefusal) Error() string { return string(r) }

// AwaitRollouts calls wait for each fixture, and records how that ended.
// It does so again once the tool is quiet, since the tool may have been waiting for those Pods to go on.
func (s *Scenario) AwaitRollouts(wait func(context.Context, *Rollout) error) {
	// An operator may create a workload with no replicas, and scale it up next.
	s.hopeFor(s.rollingOut(), func(f *Fixture) bool { return !f.hasStalled && !f.wantsPods() })
	s.awaitEachRollout(wait)
	s.await(s.rollingOut(), func(f *Fixture) bool { return !f.hasStalled && f.isActing.Load() })
	s.awaitQuiet()
	s.awaitEachRollout(wait)
}

func (s *Scenario) awaitEachRollout(wait func(context.Context, *Rollout) error) {
	var waiting sync.WaitGroup
	for _, f := range those(s.rollingOut(), func(f *Fixture) bool { return !f.hasStalled }) {
		waiting.Go(func() {
			rollout := &Rollout{fixture: f}
			err := wait(s.running.alive, rollout)
			refusal, isRefused := errors.AsType[podRefusal](err)
			f.hasStalled = err != nil
			switch {
			case err == nil:
				f.mark(record.RolledOut, "")
			case isRefused:
				f.mark(record.PodRefused, refusal.Error())
			default:
				f.mark(record.RolloutStalled, rollout.lacks)
			}
		})
	}
	waiting.Wait()
}

// IsComplete says that every workload is available, with Pods of its latest template.
// It returns an error once the server has refused a Pod for what it holds, since that will not pass.
func (r *Rollout) IsComplete(ctx context.Context) (bool, error) {
	if r.lacks = r.fixture.rolloutLacks(); r.lacks == "" {
		return true, nil
	}
	namespace := r.fixture.scenario.Namespace
	events, err := namespace.Core.Events(namespace.Name).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	if err != nil {
		r.lacks += "; " + err.Error()
		return false, nil
	}
	for _, event := range events.Items {
		if !strings.Contains(event.InvolvedObject.Name, r.fixture.Name) {
			continue
		}
		r.lacks = event.Message
		if strings.Contains(event.Message, " is invalid: ") || strings.Contains(event.Message, " denied the request") {
			return false, podRefusal(event.Message)
		}
	}
	return false, nil
}

func (f *Fixture) workloads() []timeline.Workload {
	return ask(f.scenario.recorder, func(log *timeline.Log) []timeline.Workload { return log.Workloads(f.Name) })
}

func (f *Fixture) isHandledThroughPods() bool {
	return ask(f.scenario.recorder, func(log *timeline.Log) bool { return log.IsHandledThroughPods(f.Name) })
}

func (f *Fixture) wantsPods() bool {
	return slices.ContainsFunc(f.workloads(), func(workload timeline.Workload) bool { return workload.Kind.WantsPods(workload.Object) })
}

func (f *Fixture) rolloutLacks() string {
	if !f.progress().CaughtUp {
		return "the watch has not shown the last write"
	}
	hasPod := false
	for _, workload := range f.workloads() {
		hasPod = hasPod || workload.Kind.IsPod()
		if lacks := workload.Kind.RolloutLacks(workload.Object); lacks != "" {
			name := (&unstructured.Unstructured{Object: workload.Object}).GetName()
			return fmt.Sprintf("%s %s: %s", workload.Kind.Name, name, lacks)
		}
	}
	if !hasPod && f.wantsPods() {
		return "no Pod was made"
	}
	return ""
}

// putInDeployment makes a Pod the template of a Deployment, so that a webhook meets it as it comes from a controller.
func (f *Fixture) putInDeployment() {
	kind, _ := fixtures.KindNamed("Deployment")
	deployment := fixtures.Build(kind, f.Name, f.built.GetNamespace(), nil).Object
	for _, text := range []string{"metadata.labels", "metadata.annotations", "spec"} {
		place := profile.Place{From: fieldpath.MustParse(text)}
		place.To, _ = f.kind.PlaceIn(kind, place.From)
		if value := fieldpath.Get(f.built.DeepCopy().Object, place.From); value != nil {
			fieldpath.Set(deployment.Object, place.To, value)
		}
		f.Places = append(f.Places, place)
	}
	fieldpath.Set(deployment.Object, fieldpath.MustParse("spec.selector.matchLabels.app"), f.built.GetLabels()["app"])
	// The tool may have a webhook for Deployments too. That has a family of its own.
	fieldpath.Set(deployment.Object, bypassPath, "true")
	f.object, f.Kind, f.Resource = deployment, kind.Name, kind.GVR
}
