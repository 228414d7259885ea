package driver

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A section is the part of an object that is opted in.
type section bool

const (
	thePod  section = true
	theRest section = false
)

// optIn applies the profile's optIn and set, or its optOut, to one section.
func (f *Fixture) optIn(where section) error {
	opting := profile.Scenario{OptIn: f.profile.OptIn, Set: f.profile.Set}
	if f.Family.OptedOut || f.Situation == result.Bystander {
		opting = profile.Scenario{OptIn: f.profile.OptOut}
	}
	opting, err := profile.Expand(opting, f.vars)
	if err != nil {
		return err
	}
	values := f.valuesFor(where, opting.OptIn)
	f.object.Object = profile.Merge(f.object.Object, values)
	// The rest of an operator's resource has no path in the fixture.
	if where == thePod || f.object == f.built {
		for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: values}, fieldpath.NoKeys) {
			f.optInPaths = append(f.optInPaths, leaf.Path)
		}
	}
	return f.set(where, opting.Set)
}

// valuesFor picks one section's share of optIn. The key pod stands for the pod template, wherever the kind has it.
func (f *Fixture) valuesFor(where section, optIn profile.Object) profile.Object {
	values, _ := optIn["pod"].(profile.Object)
	delete(optIn, "pod")
	if where == theRest {
		return optIn
	}
	if !f.kind.HasPod || values == nil {
		return nil
	}
	for _, step := range slices.Backward(f.kind.PodPath) {
		values = profile.Object{step.Name: values}
	}
	return values
}

func (f *Fixture) set(where section, values map[string]any) error {
	for _, text := range slices.Sorted(maps.Keys(values)) {
		written, err := fieldpath.Parse(text)
		if err != nil {
			return err
		}
		for _, path := range f.inItsContainers(written) {
			resolved, applies := f.kind.Resolve(path)
			if applies && section(path[0].Name == "pod") == where {
				fieldpath.Put(f.object.Object, resolved, runtime.DeepCopyJSONValue(values[text]))
			}
		}
	}
	if len(values) > 0 {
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

// findOverwritten lists the checks whose field the profile has replaced, or that lack a value which they need.
func (f *Fixture) findOverwritten(parts []fixtures.Part) (overwritten []*fixtures.Check) {
	if len(f.profile.OptIn)+len(f.profile.Set)+len(f.profile.OptOut) == 0 {
		return nil
	}
	before, now := fieldpath.Finder{Object: f.beforeOptIn.Object}, fieldpath.Finder{Object: f.built.Object}
	for i, part := range parts {
		if part.Check.IsControl() || plan.IsOwn(part.Check.ID) {
			continue
		}
		var lacksValue bool
		var changed fieldpath.Tree[bool]
		for _, value := range part.Values {
			if is := now.Get(value.Path); !diff.Equal(is, before.Get(value.Path)) {
				lacksValue = lacksValue || is == nil
				changed.Add(value.Path, true)
			}
		}
		isChanged := func(_, value fieldpath.Path) bool { return len(changed.Above(value)) > 0 }
		if lacksValue || len(part.Check.Voided(part.Fields, f.Parts[i].Values, isChanged)) > 0 {
			overwritten = append(overwritten, part.Check)
		}
	}
	return overwritten
}

// hasValuesOfOptIn is true of a fixture whose checks happen to set them all, such as a Service's type.
func (f *Fixture) hasValuesOfOptIn() bool {
	optIn, err := profile.Expand(f.profile.OptIn, f.vars)
	if err != nil || len(optIn) == 0 {
		return false
	}
	optedIn := profile.Merge(f.built.Object, f.valuesFor(thePod, optIn))
	optedIn = profile.Merge(optedIn, f.valuesFor(theRest, optIn))
	return diff.Equal(optedIn, f.built.Object)
}

// noteClashWithOptIn is for an invalid fixture with one check. If the server takes that check alone, and the profile's
// values alone, then the two cannot go together, as a headless Service cannot be a load balancer.
func (f *Fixture) noteClashWithOptIn(ctx context.Context) {
	control := f.family.control
	isOneOfOurChecks := len(f.checks) == 1 && !f.checks[0].IsControl() && !plan.IsOwn(f.checks[0].ID)
	if !isOneOfOurChecks || f.Situation != "" || f.WithStatus || control == nil || !control.progress().Acted {
		return
	}
	if _, err := f.apiOf(f.kind.GVR).Create(ctx, f.pastWebhooks(f.beforeOptIn), asDryRun); err == nil {
		control.mark(record.Overwritten, f.checks[0].ID)
	}
}
