package existing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/owner"
)

// RemoveAll removes those of the objects that have the run's label. It goes on
// past errors, and does not wait for namespaces to finish.
func (c *Client) RemoveAll(ctx context.Context, runID string, refs []Ref) error {
	served, _, err := c.deletableResources(ctx)
	failures := []error{err}
	inOrder := func(a, b Ref) int { return removalOrder(a.Resource, b.Resource) }
	for _, ref := range slices.SortedFunc(slices.Values(refs), inOrder) {
		if err := c.remove(ctx, runID, ref, served); err != nil {
			failures = append(failures, fmt.Errorf("removing %s: %w", ref, err))
		}
	}
	return errors.Join(failures...)
}

func removalOrder(a, b schema.GroupVersionResource) int {
	return cmp.Or(cmp.Compare(removalRank(a), removalRank(b)), cmp.Compare(a.String(), b.String()))
}

// removalRank puts webhooks first, since a dead one can refuse the other deletions, and namespaces and CRDs last.
func removalRank(resource schema.GroupVersionResource) int {
	switch {
	case resource.Group == admission.GroupName:
		return 0
	case resource.GroupResource() == Namespaces.GroupResource():
		return 2
	case resource.GroupResource() == CRDs.GroupResource():
		return 3
	}
	return 1
}

// remove leaves an object alone unless it has the run's label now. served are the resources that a namespace may hold.
func (c *Client) remove(ctx context.Context, runID string, ref Ref, served []schema.GroupVersionResource) error {
	object, err := c.get(ctx, ref)
	if err != nil || object.Labels[clusters.RunLabel] != runID {
		return client.IgnoreNotFound(err)
	}
	switch {
	case ref.Is(Namespaces):
		err = c.deleteFinalizedContents(ctx, ref.Name, served)
	case ref.Is(CRDs):
		err = c.keepIfInUse(ctx, ref.Name)
	}
	if err != nil {
		return err
	}
	return c.delete(ctx, ref, object.UID)
}

// deleteFinalizedContents deletes what the tool's finalizers would hold, and with it the namespace, for ever.
func (c *Client) deleteFinalizedContents(ctx context.Context, namespace string, served []schema.GroupVersionResource) error {
	for _, resource := range served {
		list, err := c.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			continue // it is not namespaced, or neither we nor a local tool may use it
		}
		for _, object := range list.Items {
			if owner.ReleasePatch(&object) == nil {
				continue
			}
			if err := c.delete(ctx, Ref{resource, namespace, object.Name}, object.UID); err != nil {
				return err
			}
		}
	}
	return nil
}

// delete takes the tool's finalizers off afterwards, when a tool that still runs cannot put them back.
func (c *Client) delete(ctx context.Context, ref Ref, uid types.UID) error {
	api := c.metadata.Resource(ref.Resource).Namespace(ref.Namespace)
	options := metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if err := api.Delete(ctx, ref.Name, options); err != nil {
		return client.IgnoreNotFound(err)
	}
	object, err := c.get(ctx, ref)
	if err != nil || object.UID != uid {
		return client.IgnoreNotFound(err)
	}
	if patch := owner.ReleasePatch(object); patch != nil {
		_, err = api.Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return client.IgnoreNotFound(err)
}
