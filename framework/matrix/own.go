package matrix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func (r *Prepared) addSamples(ctx context.Context, options setup.Options) error {
	loaded := r.Plan.Profile
	// These two variables stay unexpanded, since each fixture has its own values.
	options.Vars = loaded.Variables().With(profile.Vars{"case": "${case}", "namespace": "${namespace}"})
	sources, err := profile.Expand(loaded.Samples, options.Vars)
	if err != nil {
		return err
	}
	samples, err := setup.Render(ctx, loaded.Dir, sources, options)
	for i := 0; err == nil && i < len(samples); i++ {
		r.Secrets.AddObject(samples[i].Object)
		manifest.AsFixture(samples[i])
		err = r.Plan.AddOwn(samples[i])
	}
	if err != nil {
		return fmt.Errorf("samples: %w", err)
	}
	return nil
}

// AddFixtures adds the objects of --fixtures, and tells of those that a user may miss. After that, each of the profile's kinds must be known.
func (r *Prepared) AddFixtures(paths []string) (leftOut []string, err error) {
	var taken int
	for _, path := range paths {
		survey, err := manifest.Fixtures(path)
		if err != nil {
			return nil, fmt.Errorf("--fixtures: %w", err)
		}
		for _, skipped := range survey.Skipped {
			leftOut = append(leftOut, skipped.String())
		}
		for _, found := range survey.Objects {
			object := found.Unstructured
			if kind, isWorkload := manifest.WorkloadKind(object); isWorkload && !r.lists(kind.Name) && r.lists("Pod") {
				manifest.AsFixture(object)
				object = manifest.PodOf(object)
			}
			takes, whyNot := r.takes(object)
			if whyNot != "" {
				leftOut = append(leftOut, fmt.Sprintf("%s %s: %s", object.GetKind(), object.GetName(), whyNot))
			}
			if !takes {
				continue
			}
			delete(object.Object, "status")
			manifest.AsFixture(object)
			r.Secrets.AddObject(object.Object)
			r.fixtureFiles = appendNew(r.fixtureFiles, found.File)
			taken++
			if err := r.Plan.AddOwn(object); err != nil {
				return nil, fmt.Errorf("--fixtures: %s: %w", found.File, err)
			}
			r.Plan.Own[len(r.Plan.Own)-1].Check.Title += " (" + found.File + ")"
		}
	}
	if len(paths) > 0 && taken == 0 {
		return leftOut, fmt.Errorf("--fixtures: %q has no workload with containers, or custom resource, of a kind that the profile tests", paths)
	}
	return leftOut, errors.Join(r.Plan.Profile.CheckKinds(func(name string) bool { return r.Plan.Kind(name).Sampled }), r.checkMayCreate())
}

// checkMayCreate refuses a misspelt kind, whose checks would be left out in silence, and a simulated node that is not allowed.
func (r *Prepared) checkMayCreate() error {
	var known []string
	for _, kind := range fixtures.Kinds() {
		known = append(known, kind.Name)
	}
	for _, own := range r.Plan.Own {
		known = appendNew(known, own.Kind)
	}
	for _, name := range r.Plan.MayCreate {
		if !slices.Contains(known, name) {
			return fmt.Errorf("--may-create: unknown kind %.60q%s", name, yamlfile.Suggest(name, known))
		}
	}
	addsNode := r.Plan.Profile.Controllers && r.Plan.Backend == "existing"
	if addsNode && !slices.Contains(r.Plan.MayCreate, "Node") {
		return errors.New("the profile has controllers: true, which adds a simulated Node to the cluster; allow that with --may-create Node")
	}
	return nil
}

func (r *Prepared) lists(kind string) bool {
	return slices.ContainsFunc(r.Plan.Families(), func(family plan.Family) bool { return family.Kind == kind })
}

func (r *Prepared) takes(object *unstructured.Unstructured) (takes bool, whyNot string) {
	name := plan.KindName(object.GroupVersionKind())
	listed := r.lists(name)
	kind, known := fixtures.KindNamed(name)
	hasCRD := slices.ContainsFunc(r.manifests, func(crd *unstructured.Unstructured) bool {
		return setup.Defines(crd, object.GroupVersionKind().GroupKind())
	})
	switch {
	case known && kind.HasPod && !listed:
		return false, "the profile's kinds do not have it"
	case known:
		return kind.HasPod, ""
	case r.Plan.Profile.TakesParts() && manifest.HoldsPod(object):
		return false, "an operator is given only the resource that its profile describes"
	case listed, hasCRD && manifest.HoldsPod(object):
		return true, ""
	case hasCRD:
		return false, "to test it, add " + name + " to the profile's kinds"
	case manifest.HoldsPod(object):
		return false, "it holds a pod; to test it, add its CRD to the profile's setup, or " + name + " to its kinds if the cluster has the CRD"
	}
	return false, ""
}
