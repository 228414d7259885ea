package existing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/owner"
)

const requestTimeout = 20 * time.Second

var ofAnyRun = metav1.ListOptions{LabelSelector: clusters.RunLabel}

// Holdings lists the objects that carry a run's label, in the order in which
// to remove them, and the resources that it could not list.
func Holdings(ctx context.Context, target Target) (holdings []owner.Holding, unlisted []string, err error) {
	_, config, err := target.load()
	if err != nil {
		return nil, nil, err
	}
	config.Timeout = requestTimeout
	c, err := NewClient(config)
	if err != nil {
		return nil, nil, err
	}
	served, unlisted, err := c.deletableResources(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	for _, resource := range served {
		list, err := c.metadata.Resource(resource).List(ctx, ofAnyRun)
		if err != nil && ctx.Err() != nil {
			return nil, nil, err
		}
		if err != nil {
			// A missing permission must not keep the rest from being removed.
			unlisted = append(unlisted, resource.GroupResource().String())
			continue
		}
		for _, object := range list.Items {
			runID, ref := object.Labels[clusters.RunLabel], Ref{resource, object.Namespace, object.Name}
			remove := func(ctx context.Context) error { return c.remove(ctx, runID, ref, served) }
			holdings = append(holdings, owner.Holding{Owner: runID, Name: ref.String(), Remove: remove})
		}
	}
	return holdings, unlisted, nil
}

// deletableResources are in the order of removal.
func (c *Client) deletableResources(ctx context.Context) (_ []schema.GroupVersionResource, silentGroups []string, _ error) {
	lists, err := discovery.ServerPreferredResources(c.discovery)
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
	resources := slices.SortedFunc(maps.Keys(set), removalOrder)
	c.useStorageVersions(ctx, resources)
	return resources, silentGroups, nil
}

// useStorageVersions spares the resources of runs' CRDs a call to a dead conversion webhook.
// Where it cannot read a CRD, the preferred version stays.
func (c *Client) useStorageVersions(ctx context.Context, resources []schema.GroupVersionResource) {
	crds, err := c.metadata.Resource(CRDs).List(ctx, ofAnyRun)
	if err != nil {
		return
	}
	for _, listed := range crds.Items {
		at := slices.IndexFunc(resources, func(r schema.GroupVersionResource) bool {
			return r.GroupResource().String() == listed.Name
		})
		if crd, err := c.CRD(ctx, listed.Name); err == nil && at >= 0 {
			resources[at] = resourceOf(crd)
		}
	}
}
