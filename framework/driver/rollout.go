package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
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
	updated := those(s.rollingOut(), func(f *Fixture) bool { return f.wantsPods() && !s.hasImmutableResource(f.Family) })
	s.do(updated, func(f *Fixture, ctx context.Context) error {
		if f.Places != nil {
			return f.editAndTrigger(ctx, f.nudge())
		}
		return f.editAndTrigger(ctx, f.nextControlEdits())
	})
	s.awaitOwnSteps()
}

// hasImmutableResource says that an operator's profile rules the update out, or gives it no part that can be changed.
func (s *Scenario) hasImmutableResource(family plan.Family) bool {
	return s.Profile.TakesParts() && !slices.Contains(s.Operations(family), plan.Update)
}

// rollingOut lists the controls and the fixtures beside them, if the tool has done its job and nothing has stopped them.
func (s *Scenario) rollingOut() []*Fixture {
	all := s.gather(func(family *family) []*Fixture { return append([]*Fixture{family.control}, family.batches...) })
	return those(all, func(f *Fixture) bool {
		hasStopped := f.rollout == record.PodRefused || f.rollout == record.RolloutStalled
		return f.progress().Acted && !f.progress().Halted && !hasStopped
	})
}

// A Rollout is that of all the workloads that come of one fixture: itself, and what the tool makes of it.
type Rollout struct {
	fixture *Fixture
	// lacks is what was missing at the last look, or the server's answer to a controller.
	lacks string
}

var errPodRefused = errors.New("the server has refused a Pod")

// AwaitRollouts calls wait for each fixture, and records how that ended.
// It does so again once the tool is quiet. The tool may have been waiting for those Pods to go on,
// and its webhook may deny a Pod only until its cache has the workload.
func (s *Scenario) AwaitRollouts(wait func(context.Context, *Rollout) error) {
	// An operator may create a workload with no replicas, and scale it up next.
	s.hopeFor(s.rollingOut(), func(f *Fixture) bool { return !f.wantsPods() })
	first := s.rollingOut()
	s.awaitEachRollout(first, wait)
	refused := those(first, func(f *Fixture) bool { return f.rollout == record.PodRefused })

	s.await(s.rollingOut(), func(f *Fixture) bool { return f.isActing.Load() })
	s.awaitQuiet()
	s.awaitEachRollout(slices.Concat(s.rollingOut(), refused), wait)
}

func (s *Scenario) awaitEachRollout(all []*Fixture, wait func(context.Context, *Rollout) error) {
	var waiting sync.WaitGroup
	for _, f := range all {
		waiting.Go(func() {
			rollout := &Rollout{fixture: f}
			err := wait(s.running.alive, rollout)
			switch {
			case err == nil:
				f.rollout = record.RolledOut
			case errors.Is(err, errPodRefused):
				f.rollout = record.PodRefused
			default:
				f.rollout = record.RolloutStalled
			}
			f.mark(f.rollout, rollout.lacks)
		})
	}
	waiting.Wait()
}

// IsComplete says that every workload is available, with Pods of its latest template.
// It returns an error once the server has refused a Pod for what it holds.
func (r *Rollout) IsComplete(ctx context.Context) (bool, error) {
	f, namespace := r.fixture, r.fixture.scenario.Namespace
	r.lacks = f.rolloutLacks()
	events, err := namespace.Core.Events(namespace.Name).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	switch {
	case err != nil:
		r.lacks = strings.TrimPrefix(r.lacks+"; "+err.Error(), "; ")
		return false, nil //nolint:nilerr // the next look may succeed
	case r.lacks == "":
		f.pastEvents = events.Items
		return true, nil
	}
	for _, message := range failuresOf(f.workloads(), events.Items, f.pastEvents) {
		r.lacks = message
		if strings.Contains(message, " is invalid: ") || strings.Contains(message, " denied the request") {
			return false, errPodRefused
		}
	}
	return false, nil
}

// failuresOf lists the messages of the Events about some workloads, less those that have not recurred.
func failuresOf(workloads []timeline.Workload, events, past []corev1.Event) (messages []string) {
	for _, event := range events {
		// A ReplicaSet's name begins with its Deployment's.
		isAbout := func(workload timeline.Workload) bool {
			return strings.HasPrefix(event.InvolvedObject.Name, workload.Name)
		}
		isSame := func(other corev1.Event) bool { return other.Name == event.Name && other.Count == event.Count }
		if slices.ContainsFunc(workloads, isAbout) && !slices.ContainsFunc(past, isSame) {
			messages = append(messages, event.Message)
		}
	}
	return messages
}

func (f *Fixture) workloads() []timeline.Workload {
	return ask(f.scenario.recorder, func(log *timeline.Log) []timeline.Workload { return log.Workloads(f.Name) })
}

func (f *Fixture) isHandledThroughPods() bool {
	return ask(f.scenario.recorder, func(log *timeline.Log) bool { return log.IsHandledThroughPods(f.Name) })
}

func (f *Fixture) childrenLackUpdate() bool {
	return ask(f.scenario.recorder, func(log *timeline.Log) bool { return log.ChildrenLackUpdate(f.Name) })
}

func (f *Fixture) wantsPods() bool {
	return slices.ContainsFunc(f.workloads(), func(workload timeline.Workload) bool { return workload.Kind.WantsPods(workload.Object) })
}

func (f *Fixture) rolloutLacks() string {
	if !f.progress().CaughtUp {
		return "the watch has not shown the last write"
	}
	if f.childrenLackUpdate() && !f.progress().Rejected {
		return "the tool has updated the plain fixture's child, and not this one's"
	}
	hasPod := false
	for _, workload := range f.workloads() {
		hasPod = hasPod || workload.Kind.IsPod()
		if lacks := workload.Kind.RolloutLacks(workload.Object); lacks != "" {
			return fmt.Sprintf("%s %s: %s", workload.Kind.Name, workload.Name, lacks)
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
	f.everyPlace = f.Places
}
