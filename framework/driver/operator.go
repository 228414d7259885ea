package driver

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// An operator finds parts of the fixture in a custom resource, and makes a child from them.
type operator struct{ controller }

func (operator) wrap(f *Fixture) error {
	vars := f.vars.With(profile.Vars{"fixture": f.built.Object})
	template := profile.WithoutMissingParts(f.profile.Resource, vars)
	resource, err := profile.Expand(template, vars)
	if err != nil {
		return err
	}
	f.object = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(resource)}
	f.object.SetName(f.Name)
	f.object.SetNamespace(f.Vars["namespace"])
	given := plan.Places(template, f.kind, f.built.Object)
	f.everyPlace = slices.Clone(given)
	// Also note where the parts that the fixture lacks would go, since an edit may add one.
	// In a list that may be unknown, as later items have moved up.
	for _, place := range plan.Places(f.profile.Resource, f.kind, f.built.Object) {
		inList := slices.ContainsFunc(place.To, func(step fieldpath.Step) bool { return step.Kind == fieldpath.IndexStep })
		if !plan.Takes(given, place.From) && (!inList || fieldpath.Get(resource, place.To[:len(place.To)-1]) != nil) {
			f.everyPlace = append(f.everyPlace, place)
		}
	}
	f.Kind, f.Places = f.object.GetKind(), plan.Distinct(f.everyPlace)
	return nil
}

func (operator) locate(f *Fixture) error {
	kind := f.object.GroupVersionKind()
	mapping, err := f.scenario.Namespace.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return fmt.Errorf("the resource's CRD must be in setup: %w", err)
	}
	f.Resource = mapping.Resource
	return nil
}

func (operator) present(ctx context.Context, f *Fixture) error {
	if err := f.createThroughTool(ctx); err != nil || f.Family.Operation != plan.Update {
		return err
	}
	hasChild := func(log *timeline.Log) bool { return log.Progress(f.Name).HasChild }
	if err := f.waitForTool("the child", func() error { return f.pollLog(ctx, hasChild) }); err != nil {
		return err
	}
	return f.edit(ctx, f.nudge())
}

func (operator) describe(f *Fixture, r *reproducer) error {
	if f.Family.Operation == plan.Update {
		r.remarks = append(r.remarks, "Then change a value in the "+f.Kind+", such as the image, and look at its child.")
	}
	return nil
}
