package setup

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// apiVersions lists what helm install would put in .Capabilities.APIVersions once the earlier
// objects were applied: each group and version, such as policy/v1, and each kind in it.
func apiVersions(o Options, earlier []*unstructured.Unstructured) (apis []string, err error) {
	var kinds []schema.GroupVersionKind
	if o.Server == nil {
		kinds = stableKinds(result.Minor(o.ServerVersion))
	} else if kinds, err = servedKinds(o.Server); err != nil {
		return nil, err
	}
	for _, kind := range append(kinds, definedKinds(earlier)...) {
		apiVersion := kind.GroupVersion().String()
		apis = append(apis, apiVersion, apiVersion+"/"+kind.Kind)
	}
	slices.Sort(apis)
	return slices.Compact(apis), nil
}

func servedKinds(server discovery.ServerResourcesInterface) (kinds []schema.GroupVersionKind, err error) {
	_, lists, err := server.ServerGroupsAndResources()
	// Like Helm, carry on without an aggregated API that is down.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			kinds = append(kinds, schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind))
		}
	}
	return kinds, nil
}

// stableKinds lists the kinds that are generally available in a minor version of Kubernetes.
func stableKinds(minor int) []schema.GroupVersionKind {
	// client-go's scheme lacks these two.
	kinds := []schema.GroupVersionKind{crdKind.WithVersion("v1"), apiServiceKind.WithVersion("v1")}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		object, isDated := reflect.New(goType).Interface().(interface{ APILifecycleIntroduced() (major, minor int) })
		if !isDated || strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta") {
			continue
		}
		if _, introduced := object.APILifecycleIntroduced(); introduced <= minor {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// definedKinds lists what the CRDs among some objects will serve.
func definedKinds(objects []*unstructured.Unstructured) (kinds []schema.GroupVersionKind) {
	for _, object := range objects {
		if object.GroupVersionKind().GroupKind() != crdKind {
			continue
		}
		group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
		for _, found := range fieldpath.Find(object.Object, fieldpath.MustParse("spec.versions[served=true].name"), fieldpath.NoKeys) {
			version, _ := found.Value.(string)
			kinds = append(kinds, schema.GroupVersionKind{Group: group, Version: version, Kind: kind})
		}
	}
	return kinds
}
