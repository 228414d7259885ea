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
	resources, unlisted, err := deletableResources(finder)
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
			holdings = append(holdings, sweeper{objects, resources}.holding(resource, object.ObjectMeta))
		}
	}
	return holdings, unlisted, nil
}

func deletableResources(finder discovery.DiscoveryInterface) (_ []schema.GroupVersionResource, silentGroups []string, _ error) {
	lists, err := discovery.ServerPreferredResources(finder)
	silent, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, err
	}
	for group := range silent {
		silentGroups = append(silentGroups, group.String())
	}
	slices.Sort(silentGroups)
	set, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	if err != nil {
		return nil, nil, err
	}
	return slices.SortedFunc(maps.Keys(set), func(a, b schema.GroupVersionResource) int {
		return cmp.Or(cmp.Compare(removalRank(a), removalRank(b)), cmp.Compare(a.String(), b.String()))
	}), silentGroups, nil
}

// removalRank puts webhooks first, since a dead one can refuse the other deletions, and namespaces and CRDs last.
func removalRank(resource schema.GroupVersionResource) int {
	switch {
	case resource.Group == "admissionregistration.k8s.io":
		return 0
	case resource.Resource == "namespaces" || resource.Resource == "customresourcedefinitions":
		return 2
	}
	return 1
}

// A sweeper removes objects of any resource.
type sweeper struct {
	objects   metadata.Interface
	resources []schema.GroupVersionResource
}

func (s sweeper) holding(resource schema.GroupVersionResource, object metav1.ObjectMeta) owner.Holding {
	return owner.Holding{
		Owner: object.Labels[clusters.RunLabel],
		Name:  resource.GroupResource().String() + " " + strings.TrimPrefix(object.Namespace+"/"+object.Name, "/"),
		Remove: func(ctx context.Context) error {
			err := s.release(ctx, resource, object)
			if err == nil && resource.GroupResource() == (schema.GroupResource{Resource: "namespaces"}) {
				err = s.releaseContents(ctx, object.Name)
			}
			if err != nil {
				return err
			}
			return client.IgnoreNotFound(s.objects.Resource(resource).Namespace(object.Namespace).Delete(ctx, object.Name, metav1.DeleteOptions{
				Preconditions:     &metav1.Preconditions{UID: &object.UID},
				PropagationPolicy: new(metav1.DeletePropagationBackground),
			}))
		},
	}
}

func (s sweeper) releaseContents(ctx context.Context, namespace string) error {
	for _, resource := range s.resources {
		list, err := s.objects.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			continue // not namespaced, or reported as unlisted already
		}
		for _, object := range list.Items {
			if err := s.release(ctx, resource, object.ObjectMeta); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s sweeper) release(ctx context.Context, resource schema.GroupVersionResource, object metav1.ObjectMeta) error {
	patch := owner.ReleasePatch(&object)
	if patch == nil {
		return nil
	}
	_, err := s.objects.Resource(resource).Namespace(object.Namespace).Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return client.IgnoreNotFound(err)
}
