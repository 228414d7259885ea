package driver

import (
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// build makes the object, opted in or out. It needs no cluster.
func (f *Fixture) build(namespace string, vars profile.Vars) error {
	f.Kind, f.Resource = f.kind.GVK.Kind, f.kind.GVR
	f.ClusterScoped, f.ListKeys = f.kind.ClusterScoped, f.kind.Keys
	f.setVars(vars)
	scenario, mainContainer, err := f.Scenario(f.job).WithMainContainer(f.vars)
	if err != nil {
		return err
	}
	f.profile = scenario

	built := f.job.Fixture(f.kind, f.Name, namespace, f.checks)
	if f.Planted {
		f.fillLists(built.Object.Object)
	}
	if f.hasOldFields {
		fixtures.AddOldFields(f.kind, built.Object.Object)
	}
	built.RenameMainContainer(f.kind, mainContainer)
	f.Parts = recordedParts(built.Parts)
	f.built, f.object = built.Object, built.Object
	f.addScaffolding()
	f.beforeOptIn = f.built.DeepCopy()

	// Opt the pod in before wrap copies it into a custom resource, and the outer object after.
	f.optInPaths = nil
	if err := f.optIn(thePod); err != nil {
		return err
	}
	f.setPodVar(f.built.Object)
	// An operator's bystander is a bare workload that it did not make.
	if f.Situation != result.Bystander {
		if err := toolTypes[f.job.Profile.Type].wrap(f); err != nil {
			return err
		}
	}
	if err := f.optIn(theRest); err != nil {
		return err
	}
	f.Manifest = record.ToJSON(f.built.Object)
	f.overwritten = f.findOverwritten(built.Parts)
	return nil
}

func (f *Fixture) setVars(vars profile.Vars) {
	f.vars = vars.With(profile.Vars{"case": f.Name, "kind": f.kind.Name, "attempt": "0"})
	delete(f.vars, "pod")
	f.Vars = map[string]string{}
	for name, value := range f.vars {
		f.Vars[name] = fmt.Sprint(value)
	}
}

// setPodVar sets ${pod} to an object's pod.
func (f *Fixture) setPodVar(object map[string]any) {
	if pod, isMap := fieldpath.Get(object, f.kind.PodPath).(map[string]any); isMap && f.kind.HasPod {
		f.vars["pod"] = profile.Object{"metadata": pod["metadata"], "spec": pod["spec"]}
	}
}

// fillLists gives each list an item to plant a field in.
func (f *Fixture) fillLists(object map[string]any) {
	fixtures.FillLists(f.kind, object)
	volumes := f.kind.PodSpec().With(fieldpath.Field("volumes"))
	if f.job.Profile.TakesParts() && !plan.Takes(plan.Places(f.profile.Resource, f.kind, object), volumes) {
		// A mount is rejected without its volume.
		for _, mounts := range f.kind.Places(fieldpath.MustParse("container.volumeMounts")) {
			fieldpath.Remove(object, mounts)
		}
	}
}

func recordedParts(parts []fixtures.Part) (all []record.Part) {
	for _, part := range parts {
		recorded := record.Part{Check: part.Check.ID, Fields: part.Fields}
		if part.Check.IsControl() {
			recorded.Check = fixtures.Plain().ID
		}
		for _, value := range part.Values {
			recorded.Values = append(recorded.Values, value.Path)
		}
		all = append(all, recorded)
	}
	return all
}

// addScaffolding adds the values that no check is about.
func (f *Fixture) addScaffolding() {
	f.Scaffolding = nil
	isUsersOwn := f.kind.Sampled || slices.ContainsFunc(f.checks, func(check *fixtures.Check) bool { return plan.IsOwn(check.ID) })
	if len(f.checks) > 0 && !isUsersOwn && !f.WithStatus {
		f.addMarker()
	}
	// An object that has been there for a while has a status, unless the cluster's controllers will write one.
	// In the search for what stops a tool, each fixture has only what it is suspected for.
	isProbe := f.scenario != nil && f.scenario.recorder.recording.Auxiliary
	if f.Situation == result.Existing && !f.WithStatus && !isProbe && f.mayHaveStatus(fixtures.PlainStatus()) {
		for _, value := range fixtures.AddPlainStatus(f.kind, f.built) {
			f.Scaffolding = append(f.Scaffolding, value.Path)
		}
	}
	if f.kind.Name == "Pod" && f.built.Object["status"] != nil && !isUsersOwn {
		added := fixtures.AddKubeletStatus(f.built.Object, f.job.Version.Minor, f.needsResizeStatus())
		f.Scaffolding = append(f.Scaffolding, added...)
	}
	// The label lets the run find the object again.
	if f.ClusterScoped && f.scenario != nil {
		fieldpath.Set(f.built.Object, fieldpath.Fields("metadata", "labels", clusters.RunLabel), f.job.RunID)
	}
}

// addMarker lets a copy of the fixture be known, unless the profile declines the marker's fields.
func (f *Fixture) addMarker() {
	declined := f.job.DeclinedFields(f.Family.Variant, f.kind)
	marker := fixtures.Marker(f.kind)
	isInTheWay := func(value fieldpath.Match) bool {
		return fieldpath.Get(f.built.Object, value.Path) != nil || plan.Declining(declined, value.Path) != nil
	}
	if f.job.Profile.TakesParts() || slices.ContainsFunc(marker, isInTheWay) {
		return
	}
	for _, value := range marker {
		fieldpath.Put(f.built.Object, value.Path, value.Value)
		f.Scaffolding = append(f.Scaffolding, value.Path)
	}
}

func (f *Fixture) mayHaveStatus(check *fixtures.Check) bool {
	isSetAside := f.scenario != nil && slices.Contains(f.scenario.setAside, check)
	return f.job.Profile.MeetsStatus() && !f.job.Cluster.HasControllers && !isSetAside
}

// needsResizeStatus says that this version's kubelet reports the resources of a container, as a resize needs.
func (f *Fixture) needsResizeStatus() bool {
	for _, check := range f.job.StatusChecks(f.Family) {
		if slices.ContainsFunc(check.Fields, fixtures.ResizeStatus.Overlaps) {
			return f.job.Tries(check, f.Family) && !check.On(f.kind, f.job.Server()).NeedsGate && f.mayHaveStatus(check)
		}
	}
	return false
}
