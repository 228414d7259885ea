package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A Fixture is one object that the tool is tried on. Its methods are for one goroutine.
type Fixture struct {
	record.Fixture
	// tool is nil in a recipe.
	tool     *Tool
	kind     fixtures.Kind
	checks   []*fixtures.Check // none for a control
	scenario profile.Scenario
	vars     profile.Vars
	// built is the fixture, and object what we create: the same, or a custom resource around its pod.
	built, object *unstructured.Unstructured
	created       bool
	attempt       int
}

// newFixture makes a fixture for these checks, and puts it on record.
func (t *Tool) newFixture(family plan.Family, checks []*fixtures.Check, splitFrom string) (*Fixture, error) {
	// The fixed width keeps one name from being the start of another.
	name := fmt.Sprintf("%s-%05d", strings.ToLower(family.Kind), t.namespace.Serial.Add(1))
	if t.planted {
		name = futurePrefix + name
	}
	f := &Fixture{Fixture: record.Fixture{Name: name, Family: family, SplitFrom: splitFrom}, tool: t, checks: checks}
	err := f.build(&t.job.Plan, t.running.Build, t.namespace.Name, t.running.Host.Vars())
	if err == nil {
		err = t.driver.place(f)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing a %s: %w", family.Kind, err)
	}
	recorded := f.Fixture
	t.recorder.Add(record.Event{Fixture: &recorded})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fixtures = append(t.fixtures, f)
	return f, nil
}

// build makes the object, opted in or out.
func (f *Fixture) build(p *plan.Plan, build *plan.Build, namespace string, vars profile.Vars) error {
	f.kind, f.scenario = f.Family.FixtureKind(), build.Scenario(f.Family)
	f.Kind, f.Resource, f.Vars = f.kind.Name, f.kind.GVR, map[string]string{}
	f.vars = vars.With(profile.Vars{"case": f.Name, "kind": f.kind.Name, "attempt": "0"})
	for name, value := range f.vars {
		f.Vars[name] = fmt.Sprint(value)
	}
	built := p.Fixture(f.kind, f.Name, namespace, f.checks)
	for _, part := range built.Parts {
		recorded := record.Part{Check: part.Check.ID, Fields: part.Fields}
		for _, value := range part.Values {
			recorded.Values = append(recorded.Values, value.Path)
		}
		f.Parts = append(f.Parts, recorded)
	}
	f.built, f.object = built.Object, built.Object

	// The pod is marked before a driver wraps it, and all else after.
	if err := f.optIn(true); err != nil {
		return err
	}
	if err := drivers[build.Profile.Type].wrap(f); err != nil {
		return err
	}
	if err := f.optIn(false); err != nil {
		return err
	}
	f.Manifest = record.ToJSON(f.built.Object)
	return nil
}

// optIn marks the object for the tool, or against it: either its pod, or all else.
func (f *Fixture) optIn(pod bool) error {
	opting := profile.Scenario{OptIn: f.scenario.OptIn, Set: f.scenario.Set}
	if f.Family.OptedOut {
		opting = profile.Scenario{OptIn: f.scenario.OptOut}
	}
	opting, err := profile.Expand(opting, f.vars)
	if err != nil {
		return err
	}
	podMarks, _ := opting.OptIn["pod"].(profile.Object)
	delete(opting.OptIn, "pod")
	if !pod {
		f.object.Object = profile.Merge(f.object.Object, opting.OptIn)
	} else if f.kind.HasPod {
		for _, step := range slices.Backward(f.kind.PodPath) {
			podMarks = profile.Object{step.Name: podMarks}
		}
		f.object.Object = profile.Merge(f.object.Object, podMarks)
	}
	for _, text := range slices.Sorted(maps.Keys(opting.Set)) {
		path, err := fieldpath.Parse(text)
		if err != nil {
			return err
		}
		if resolved, applies := f.kind.Resolve(path); applies && (path[0].Name == "pod") == pod {
			fieldpath.Set(f.object.Object, resolved, runtime.DeepCopyJSONValue(opting.Set[text]))
		}
	}
	return nil
}
