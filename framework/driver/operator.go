package driver

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

// An operator finds the fixture's pod in a custom resource, and makes a child from it.
type operator struct{ controller }

func (operator) wrap(f *Fixture) error {
	podField := func(name string) any {
		return fieldpath.Get(f.built.Object, f.kind.PodPath.With(fieldpath.Field(name)))
	}
	resource, err := profile.Expand(f.scenario.Resource, f.vars.With(profile.Vars{
		"pod": profile.Object{"metadata": podField("metadata"), "spec": podField("spec")}, "pod.spec": podField("spec"),
	}))
	if err != nil {
		return err
	}
	f.object = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(resource)}
	f.object.SetName(f.Name)
	f.object.SetNamespace(f.built.GetNamespace())
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: f.scenario.Resource}, fieldpath.NoKeys) {
		switch leaf.Value {
		case "${pod}":
			f.PodSpec = leaf.Path.With(fieldpath.Field("spec"))
		case "${pod.spec}":
			f.PodSpec = leaf.Path
		}
	}
	f.Kind = f.object.GetKind()
	return nil
}

func (operator) place(f *Fixture) error {
	kind := f.object.GroupVersionKind()
	mapping, err := f.tool.namespace.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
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
	f.mark(record.Waiting, "the child")
	if err := f.await(ctx, func(now judge.Progress) bool { return now.MadeChild }); err != nil {
		return err
	}
	f.mark(record.Waiting, "")
	f.tool.recorder.advance()
	return f.edit(ctx, []fixtures.Edit{f.newImage()})
}

func (operator) describe(f *Fixture, recipe *Recipe) error {
	if f.Family.Operation == plan.Update {
		recipe.remarks = append(recipe.remarks, "Then change the image in the "+f.Kind+", and look at its child.")
	}
	return nil
}
