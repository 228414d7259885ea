package trial

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

func singly(checks []*fixtures.Check) [][]*fixtures.Check {
	return slices.Collect(slices.Chunk(checks, 1))
}

// newSubjects makes one subject for each group of checks.
func (s *Session) newSubjects(id plan.Family, groups [][]*fixtures.Check) ([]*subject, error) {
	subjects := make([]*subject, len(groups))
	for i, checks := range groups {
		subject, err := s.newSubject(id, checks)
		if err != nil {
			return nil, fmt.Errorf("preparing a %s: %w", id.Kind, err)
		}
		s.tracker.add(subject)
		subjects[i] = subject
	}
	return subjects, nil
}

func (s *Session) newSubject(id plan.Family, checks []*fixtures.Check) (*subject, error) {
	// The fixed width keeps one name from being the start of another.
	name := fmt.Sprintf("%s-%05d", strings.ToLower(id.Kind), s.lab.serial.Add(1))
	if s.purpose == future {
		name = futurePrefix + name
	}
	sub, err := prepare(&s.job.Plan, s.rig.build, id, checks, name, s.lab.namespace, s.rig.host.Vars())
	if err != nil {
		return nil, err
	}
	sub.planted = s.purpose == future
	sub.callIsEnough = id.OptedOut || sub.toolType == profile.Webhook && s.onlyValidates()
	if sub.toolType == profile.Operator {
		kind := sub.object.GroupVersionKind()
		mapping, err := s.lab.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, fmt.Errorf("the resource's CRD must be in setup: %w", err)
		}
		sub.resource = mapping.Resource
	}
	return sub, nil
}

// prepare makes a subject, with its object opted in or out.
func prepare(p *plan.Plan, build *plan.Build, id plan.Family, checks []*fixtures.Check, name, namespace string, vars profile.Vars) (*subject, error) {
	kind := id.FixtureKind()
	sub := &subject{
		Family: id, name: name, kind: kind, checks: checks, resource: kind.GVR, toolType: build.Profile.Type,
		scenario: build.Scenario(id), fixture: p.Fixture(kind, name, namespace, checks),
		vars:       vars.With(profile.Vars{"case": name, "kind": kind.Name, "attempt": "0"}),
		changed:    make(chan struct{}),
		fixtureLog: &history{stage: InFixture, kind: kind, name: name},
		asked:      map[string][]any{}, ourVersions: map[string]bool{}, writeOf: map[string]*write{}, seenAt: map[string]time.Time{},
	}
	sub.object = sub.fixture.Object

	scenario := sub.scenario
	scenario.Given, scenario.Trigger, scenario.Resource = nil, nil, nil // these are expanded when they are used
	scenario, err := profile.Expand(scenario, sub.vars)
	if err != nil {
		return nil, err
	}
	sub.actedWhen, sub.expect = scenario.ActedWhen, scenario.Expect
	if sub.isOwn() {
		sub.expect = nil // these speak of our fixtures' containers and labels
	}
	if err := errors.Join(sub.claim(scenario), sub.optIn(scenario, true)); err != nil {
		return nil, err
	}
	if sub.toolType == profile.Operator {
		if err := sub.wrapInResource(); err != nil {
			return nil, err
		}
	}
	return sub, sub.optIn(scenario, false)
}

func (s *Session) onlyValidates() bool {
	return !slices.ContainsFunc(s.rig.webhooks, func(c *hooks.Configuration) bool { return !c.Validating() })
}

// claim reads what the tool may change, and which children it makes.
func (s *subject) claim(scenario profile.Scenario) error {
	patterns := slices.Clone(scenario.Owns)
	for _, condition := range scenario.ActedWhen {
		patterns = append(patterns, condition.Path)
	}
	for _, text := range patterns {
		pattern, err := fieldpath.Parse(text)
		if err != nil {
			return err
		}
		if pattern, applies := s.kind.Resolve(pattern); applies {
			s.owns = append(s.owns, pattern)
		}
	}
	for _, child := range scenario.Children {
		kind, known := fixtures.KindNamed(child.Kind)
		if !known {
			return fmt.Errorf("a child cannot be a %s", child.Kind)
		}
		if !s.OptedOut && (len(child.Of) == 0 || slices.Contains(child.Of, s.kind.Name)) {
			s.children = append(s.children, &childRule{kind: kind, glob: child.Name})
		}
	}
	if s.toolType == profile.Operator && !slices.ContainsFunc(s.children, func(rule *childRule) bool { return rule.kind.HasPod }) {
		return errors.New("none of the children has a pod, so the fixture's cannot be followed")
	}
	return nil
}

// optIn marks the object for the tool, or against it: either its pod, or all else.
func (s *subject) optIn(scenario profile.Scenario, pod bool) error {
	marks, values := scenario.OptIn, scenario.Set
	if s.OptedOut {
		marks, values = scenario.OptOut, nil
	}
	marks = runtime.DeepCopyJSON(marks)
	podMarks, _ := marks["pod"].(profile.Object)
	delete(marks, "pod")
	if !pod {
		s.object.Object = profile.Merge(s.object.Object, marks)
	} else if s.kind.HasPod {
		for _, step := range slices.Backward(s.kind.PodPath) {
			podMarks = profile.Object{step.Name: podMarks}
		}
		s.object.Object = profile.Merge(s.object.Object, podMarks)
	}
	for _, text := range slices.Sorted(maps.Keys(values)) {
		path, err := fieldpath.Parse(text)
		if err != nil {
			return err
		}
		if resolved, applies := s.kind.Resolve(path); applies && (path[0].Name == "pod") == pod {
			fieldpath.Set(s.object.Object, resolved, runtime.DeepCopyJSONValue(values[text]))
		}
	}
	return nil
}

// wrapInResource puts the fixture's pod into the operator's custom resource.
func (s *subject) wrapInResource() error {
	podField := func(name string) any {
		return fieldpath.Get(s.fixture.Object.Object, s.kind.PodPath.With(fieldpath.Field(name)))
	}
	resource, err := profile.Expand(s.scenario.Resource, s.vars.With(profile.Vars{
		"pod": profile.Object{"metadata": podField("metadata"), "spec": podField("spec")}, "pod.spec": podField("spec"),
	}))
	if err != nil {
		return err
	}
	s.object = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(resource)}
	s.object.SetName(s.name)
	s.object.SetNamespace(s.fixture.Object.GetNamespace())
	s.fixtureLog.stage = InResource
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: s.scenario.Resource}, fieldpath.NoKeys) {
		switch leaf.Value {
		case "${pod}":
			s.resourcePodSpec = leaf.Path.With(fieldpath.Field("spec"))
		case "${pod.spec}":
			s.resourcePodSpec = leaf.Path
		}
	}
	return nil
}
