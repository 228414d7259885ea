package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	"github.com/kubeskew/kubeskew/clusters/health"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/readonly"
)

// ErrCluster means that the cluster did not answer.
var ErrCluster = errors.New("reading the cluster")

const (
	theCluster = "the cluster"
	// A CRD can be a megabyte, so its pages are smaller.
	pageSize, crdPageSize = 250, 20
)

var (
	crdResource     = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	accessResources = []schema.GroupVersionResource{
		{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"},
		{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterrolebindings"},
		{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "roles"},
		{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "rolebindings"},
		{Group: "admissionregistration.k8s.io", Version: "v1", Resource: "mutatingwebhookconfigurations"},
		{Group: "admissionregistration.k8s.io", Version: "v1", Resource: "validatingwebhookconfigurations"},
	}
)

// addCluster reads add-ons, their access, CRDs and workloads. What the user may not list is
// skipped, and named in the report.
func (t *targets) addCluster(ctx context.Context, o *Options) error {
	raw, err := readonly.Client(o.Cluster)
	if err != nil {
		return err
	}
	server, err := health.Identify(ctx, raw)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCluster, err)
	}
	o.From.Minor = cmp.Or(o.From.Minor, server.Minor)
	client := dynamic.New(raw)
	found := &source{name: theCluster, index: access.NewIndex(true)}
	list := func(resource schema.GroupVersionResource, size int64, take func(*unstructured.Unstructured)) error {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.Resource(resource).List(ctx, options)
		})
		pages.PageSize, pages.PageBufferSize = size, 1
		err := pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			if object, isObject := item.(*unstructured.Unstructured); isObject {
				object.SetManagedFields(nil)
				delete(object.Object, "status")
				take(object)
			}
			return nil
		})
		if apierrors.IsForbidden(err) {
			grants := slices.Contains(accessResources, resource) || resource.Resource == "services"
			t.skip(found, manifest.Skipped{File: theCluster + "'s " + resource.Resource, Why: "you may not list them in all namespaces", MayGrant: grants})
			t.forbidden = true
		} else if err != nil {
			return fmt.Errorf("%w: listing %s: %w", ErrCluster, resource.Resource, err)
		}
		return nil
	}

	for _, resource := range accessResources {
		if err := list(resource, pageSize, found.index.Add); err != nil {
			return err
		}
	}
	for _, kind := range fixtures.WorkloadsAndService() {
		err := list(kind.GVR, pageSize, func(object *unstructured.Unstructured) {
			if !isMadeFromWorkload(object) {
				found.add(object)
				t.team = append(t.team, workload{kind: kind, object: object})
			}
		})
		if err != nil {
			return err
		}
	}
	t.sources = append(t.sources, found)
	return list(crdResource, crdPageSize, func(object *unstructured.Unstructured) { t.addCRDs(judgeCRD(theCluster, object, o.K8s.Minor)) })
}

// isMadeFromWorkload says that the object only repeats the template of another that is searched.
func isMadeFromWorkload(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(object)
	if owner == nil {
		return false
	}
	kind, known := fixtures.KindNamed(owner.Kind)
	return known && kind.HasPod && kind.GVK.GroupVersion().String() == owner.APIVersion && object.GetKind() != "Service"
}
