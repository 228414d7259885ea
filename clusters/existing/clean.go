package existing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/owner"
)

const requestTimeout = 20 * time.Second

// Holdings lists the objects that carry a run's label, in the order in which
// to remove them, and the resources that it could not list.
func Holdings(ctx context.Context, target Target) (holdings []owner.Holding, unlisted []string, err error) {
	_, config, err := target.load()
	if err != nil {
		return nil, nil, err
	}
	config.Timeout = requestTimeout
	finder, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	resources, err := deletableResources(finder)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	for _, resource := range resources {
		list, err := objects.Resource(resource).List(ctx, metav1.ListOptions{LabelSelector: clusters.RunLabel})
		if err != nil && ctx.Err() != nil {
			return nil, nil, err
		}
		if err != nil {
			// A missing permission, or a dead run's conversion webhook, must not keep the rest from being removed.
			unlisted = append(unlisted, resource.GroupResource().String())
			continue
		}
		for _, object := range list.Items {
			holdings = append(holdings, holding(objects.Resource(resource), resource, object.ObjectMeta))
		}
	}
	return holdings, unlisted, nil
}

func deletableResources(finder discovery.DiscoveryInterface) ([]schema.GroupVersionResource, error) {
	lists, err := discovery.ServerPreferredResources(finder)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	set, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Keys(set), func(a, b schema.GroupVersionResource) int {
		return cmp.Or(cmp.Compare(removalRank(a), removalRank(b)), cmp.Compare(a.String(), b.String()))
	}), nil
}

// removalRank puts webhooks first, since a dead one can refuse the other deletions, and containers last.
func removalRank(resource schema.GroupVersionResource) int {
	switch {
	case resource.Group == "admissionregistration.k8s.io":
		return 0
	case resource.Resource == "namespaces" || resource.Resource == "customresourcedefinitions":
		return 2
	}
	return 1
}

func holding(objects metadata.Getter, resource schema.GroupVersionResource, object metav1.ObjectMeta) owner.Holding {
	return owner.Holding{
		Owner: object.Labels[clusters.RunLabel],
		Name:  resource.GroupResource().String() + " " + strings.TrimPrefix(object.Namespace+"/"+object.Name, "/"),
		Remove: func(ctx context.Context) error {
			in := objects.Namespace(object.Namespace)
			// The tool that would have taken its finalizer off died with the run.
			if object.Namespace != "" && len(object.Finalizers) > 0 {
				patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"finalizers":null}}`, object.UID)
				if _, err := in.Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
					return client.IgnoreNotFound(err)
				}
			}
			return client.IgnoreNotFound(in.Delete(ctx, object.Name, metav1.DeleteOptions{
				Preconditions:     &metav1.Preconditions{UID: &object.UID},
				PropagationPolicy: new(metav1.DeletePropagationBackground),
			}))
		},
	}
}
