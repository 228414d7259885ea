package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Fixture is one object that the tool is tried on. Its methods are for one goroutine.
type Fixture struct {
	record.Fixture
	// tool is nil in a recipe.
	tool     *Tool
	job      *plan.Job
	kind     fixtures.Kind
	checks   []*fixtures.Check // none for a control
	scenario profile.Scenario
	vars     profile.Vars
	// built is the fixture, and object what we create: the same, or a custom resource around its parts.
	built, object                 *unstructured.Unstructured
	created, restless, wasRefused bool
	// storedAs is its name in the cluster.
	storedAs         string
	attempt, updates int
	life             *life
	// overwritten are the checks that were taken out of it, as the profile overwrites their fields.
	overwritten []*fixtures.Check
}

// newFixture makes a fixture like another, with these checks, and puts it on record. It is nil if the profile overwrites them all.
func (t *Tool) newFixture(like record.Fixture, checks []*fixtures.Check) (*Fixture, error) {
	kind, err := t.namespace.Kind(t.ctx, like.Family.Kind)
	like.Name = t.nameFor(kind)
	f := &Fixture{Fixture: like, tool: t, job: t.job, kind: kind, checks: checks, storedAs: like.Name}
	if err == nil {
		err = f.build(t.namespace.Name, t.running.Host.Vars())
	}
	if err == nil && len(f.overwritten) > 0 {
		return t.withoutOverwritten(f, like)
	}
	if err == nil && f.Situation != result.Bystander {
		err = t.driver.place(f)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing a %s: %w", like.Family.Kind, err)
	}
	f.lookApplied()
	recorded := f.Fixture
	t.recorder.Add(record.Event{Fixture: &recorded})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fixtures = append(t.fixtures, f)
	return f, nil
}

func (t *Tool) nameFor(kind fixtures.Kind) string {
	if kind.Sampled {
		kind.Name = record.SampleName
	}
	// The fixed width keeps one name from being the start of another.
	name := fmt.Sprintf("%s-%05d", strings.ToLower(kind.Name), t.namespace.Serial.Add(1))
	if t.planted {
		name = futurePrefix + name
	}
	if kind.ClusterScoped && t.job.Cluster.Shared {
		name += "-" + t.job.RunID
	}
	return name
}

func (t *Tool) withoutOverwritten(f *Fixture, like record.Fixture) (*Fixture, error) {
	if control := t.controls[f.Family]; control != nil && f.Situation == "" {
		for _, check := range f.overwritten {
			control.mark(record.Overwritten, check.ID)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(f.checks), func(check *fixtures.Check) bool { return slices.Contains(f.overwritten, check) })
	if len(rest) == 0 {
		return nil, nil
	}
	return t.newFixture(like, rest)
}

// lookApplied adds kubectl's last-applied annotation, so that a tool which runs apply deletes whatever it leaves out.
// Some fixtures go without, such as those that meet a conflict and Pods with an owner.
func (f *Fixture) lookApplied() {
	if f.Filtered || f.Deployed || f.Situation == result.Conflict || f.Situation == result.Created || f.WithStatus || len(f.checks) == 1 && plan.IsOwn(f.checks[0].ID) {
		return
	}
	applied := f.object.DeepCopy().Object
	delete(applied, "status")
	if f.tool.planted {
		plant.Into(applied)
	}
	fieldpath.Set(f.object.Object, lastAppliedPath, record.ToJSON(applied).String())
}

// build makes the object, opted in or out.
func (f *Fixture) build(namespace string, vars profile.Vars) error {
	f.Kind, f.Resource, f.Vars = f.kind.GVK.Kind, f.kind.GVR, map[string]string{}
	f.ClusterScoped, f.ListKeys = f.kind.ClusterScoped, f.kind.Keys
	f.vars = vars.With(profile.Vars{"case": f.Name, "kind": f.kind.Name, "attempt": "0"})
	delete(f.vars, "pod")
	for name, value := range f.vars {
		f.Vars[name] = fmt.Sprint(value)
	}
	scenario, mainContainer, err := f.job.Scenario(f.Family).WithMainContainer(f.vars)
	if f.scenario = scenario; err != nil {
		return err
	}
	built := f.job.Fixture(f.kind, f.Name, namespace, f.checks)
	if f.tool != nil && f.tool.planted {
		fixtures.FillLists(f.kind, built.Object.Object)
		// A mount is refused without its volume.
		if f.job.Profile.TakesParts() && !plan.Takes(plan.Places(scenario.Resource, f.kind, built.Object.Object), f.kind.PodSpec().With(fieldpath.Field("volumes"))) {
			for _, mounts := range f.kind.Places(fieldpath.MustParse("container.volumeMounts")) {
				fieldpath.Remove(built.Object.Object, mounts)
			}
		}
	}
	built.RenameMainContainer(f.kind, mainContainer)
	for _, part := range built.Parts {
		recorded := record.Part{Check: part.Check.ID, Fields: part.Fields}
		if part.Check.IsControl() {
			recorded.Check = fixtures.Plain().ID
		}
		for _, value := range part.Values {
			recorded.Values = append(recorded.Values, value.Path)
		}
		f.Parts = append(f.Parts, recorded)
	}
	f.built, f.object = built.Object, built.Object
	if f.tool != nil {
		f.fitCluster()
	}
	unmarked := built.Object.DeepCopy().Object

	// Opt the pod in before wrap copies it into a custom resource, and the outer object after.
	if err := f.optIn(true); err != nil {
		return err
	}
	f.offerPodOf(f.built.Object)
	// An operator's bystander is a bare workload that it did not make, so it is not wrapped.
	if f.Situation != result.Bystander {
		if err := drivers[f.job.Profile.Type].wrap(f); err != nil {
			return err
		}
	}
	if err := f.optIn(false); err != nil {
		return err
	}
	f.Manifest = record.ToJSON(f.built.Object)
	if len(f.scenario.OptIn)+len(f.scenario.Set)+len(f.scenario.OptOut) > 0 {
		f.findOverwritten(built.Parts, unmarked)
	}
	return nil
}

// offerPodOf sets ${pod} to the object's pod.
func (f *Fixture) offerPodOf(object map[string]any) {
	if pod, isMap := fieldpath.Get(object, f.kind.PodPath).(map[string]any); isMap && f.kind.HasPod {
		f.vars["pod"] = profile.Object{"metadata": pod["metadata"], "spec": pod["spec"]}
	}
}

// fitCluster gives a pre-existing fixture a status, unless a controller will.
// It labels a cluster-scoped fixture, so that the run can find it again.
func (f *Fixture) fitCluster() {
	job := f.job
	if f.Situation == result.Existing && job.Profile.MeetsStatus() && !job.Cluster.HasControllers {
		fixtures.AddPlainStatus(f.kind, f.built)
	}
	if f.ClusterScoped {
		fieldpath.Set(f.built.Object, fieldpath.Fields("metadata", "labels", clusters.RunLabel), job.RunID)
	}
}

// findOverwritten lists the checks whose field the profile has replaced, or that lack a value which they need.
func (f *Fixture) findOverwritten(parts []fixtures.Part, unmarked map[string]any) {
	before, now := fieldpath.Finder{Object: unmarked}, fieldpath.Finder{Object: f.built.Object}
	for i, part := range parts {
		var lacks bool
		var changed fieldpath.Tree[bool]
		for _, value := range part.Values {
			if is := now.Get(value.Path); !diff.Equal(is, before.Get(value.Path)) {
				lacks = lacks || is == nil
				changed.Add(value.Path, true)
			}
		}
		isChanged := func(_, value fieldpath.Path) bool { return len(changed.Above(value)) > 0 }
		if !part.Check.IsControl() && !plan.IsOwn(part.Check.ID) && (lacks || len(part.Check.Voided(part.Fields, f.Parts[i].Values, isChanged)) > 0) {
			f.overwritten = append(f.overwritten, part.Check)
		}
	}
}

// optIn applies the profile's optIn and set, or its optOut: to the pod if pod is true, and otherwise to the rest.
func (f *Fixture) optIn(pod bool) error {
	opting := profile.Scenario{OptIn: f.scenario.OptIn, Set: f.scenario.Set}
	if f.Family.OptedOut || f.Situation == result.Bystander {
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
		for _, path := range f.inItsContainers(path) {
			if resolved, applies := f.kind.Resolve(path); applies && (path[0].Name == "pod") == pod {
				fieldpath.Put(f.object.Object, resolved, runtime.DeepCopyJSONValue(opting.Set[text]))
			}
		}
	}
	if len(opting.Set) > 0 {
		fixtures.AddImages(f.kind, f.built.Object)
	}
	return nil
}

// inItsContainers expands a path that starts with "container" to containers and initContainers.
// It skips a list that lacks the container, so as not to add one.
func (f *Fixture) inItsContainers(path fieldpath.Path) []fieldpath.Path {
	return slices.DeleteFunc(fixtures.InBothLists(path), func(spelt fieldpath.Path) bool {
		if path[0].Name != fixtures.EitherContainer {
			return false
		}
		container, _ := f.kind.Resolve(spelt[:4]) // pod.spec.containers[*]
		return fieldpath.Get(f.built.Object, container) == nil
	})
}
