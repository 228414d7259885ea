package launch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/openapi"
)

// Kind returns one of the plan's kinds. For a sampled kind, it asks the server for the resource, scope and list keys.
func (n *Namespace) Kind(ctx context.Context, name string) (fixtures.Kind, error) {
	if known, found := n.sampled.Load(name); found {
		return known.(fixtures.Kind), nil
	}
	kind := n.Job.Kind(name)
	if !kind.Sampled {
		return kind, nil
	}
	mapping, err := n.Client.RESTMapper().RESTMapping(kind.GVK.GroupKind(), kind.GVK.Version)
	if err != nil {
		return kind, err
	}
	kind.GVR, kind.ClusterScoped, kind.Keys = mapping.Resource, mapping.Scope.Name() == meta.RESTScopeNameRoot, map[string][]string{}
	fields, err := n.fieldsOf(ctx, kind)
	if err != nil {
		return kind, fmt.Errorf("the list keys of a %s: %w", name, err)
	}
	for _, field := range fields {
		if field.ListKeys != nil {
			kind.Keys[field.Path.String()] = field.ListKeys
		}
	}
	n.sampled.Store(name, kind)
	return kind, nil
}

// fieldsOf reads the kind's CRD if it can, since a server publishes that in its own schema only a while later.
func (n *Namespace) fieldsOf(ctx context.Context, kind fixtures.Kind) ([]openapi.Field, error) {
	type version struct {
		Name   string
		Schema struct{ OpenAPIV3Schema openapi.Schema }
	}
	var crd struct{ Spec struct{ Versions []version } }
	body, err := n.Core.RESTClient().Get().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", kind.GVR.GroupResource().String()).
		SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil && json.Unmarshal(body, &crd) == nil {
		if at := slices.IndexFunc(crd.Spec.Versions, func(v version) bool { return v.Name == kind.GVK.Version }); at >= 0 {
			return openapi.Document{}.Fields(crd.Spec.Versions[at].Schema.OpenAPIV3Schema), nil
		}
	}
	document, err := openapi.Read(ctx, n.Core.RESTClient())
	root, _ := document.Of(kind.GVK)
	return document.Fields(root), err
}

// UncheckedFields names the fields of the plan's kinds that the server's schema has, and the catalogue does not.
func (n *Namespace) UncheckedFields(ctx context.Context) (names []string, err error) {
	document, err := openapi.Read(ctx, n.Core.RESTClient())
	if err != nil {
		return nil, err
	}
	for _, family := range n.Job.Families() {
		kind := n.Job.Kind(family.Kind)
		if root, found := document.Of(kind.GVK); found && !kind.Sampled {
			for _, field := range document.Fields(root) {
				if name, unchecked := kind.Unchecked(field.Path); unchecked {
					names = append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
