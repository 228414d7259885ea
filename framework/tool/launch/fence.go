package launch

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

var errNotOurs = errors.New("on an existing cluster, kubeskew allows writes only to what its run made")

// fence keeps a faulty local tool from the real workloads of someone else's cluster.
func (n *Namespace) fence(ctx context.Context, request *record.Request) error {
	asksOnly := request.Resource.Group == "authentication.k8s.io" || request.Resource.Group == "authorization.k8s.io"
	if !n.Job.Cluster.Shared || asksOnly || n.made(ctx, request.Resource, request.Namespace, request.Name) {
		return nil
	}
	return errNotOurs
}

// made says whether this run made an object, or the namespace that it is in.
func (n *Namespace) made(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) bool {
	labelled := func(resource schema.GroupVersionResource, namespace, name string) bool {
		object, err := n.Metadata.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return err == nil && object.Labels[clusters.RunLabel] == n.Job.RunID
	}
	return namespace == n.Name ||
		namespace != "" && labelled(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}, "", namespace) ||
		name != "" && labelled(resource, namespace, name)
}

// confine keeps the tool's webhooks and admission policies away from the other namespaces of a shared cluster.
func (n *Namespace) confine(manifests []*unstructured.Unstructured) error {
	if !n.Job.Cluster.Shared {
		return nil
	}
	return hooks.Confine(manifests, n.Job.RunID)
}

// MayPatch refuses, on a shared cluster, a patch step on an object that this run did not make.
func (n *Namespace) MayPatch(ctx context.Context, target profile.Target) error {
	if !n.Job.Cluster.Shared || target.Kind == "" {
		return nil
	}
	kind := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
	mapping, err := n.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	namespace := cmp.Or(target.Namespace, n.Name)
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	if !n.made(ctx, mapping.Resource, namespace, target.Name) {
		return errNotOurs
	}
	return nil
}
