package existing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// ErrInUse means that a run's CRD cannot be deleted without deleting someone else's objects.
var ErrInUse = errors.New("the CRD holds an object that the run did not make")

// CRD reads a CustomResourceDefinition.
func (c *Client) CRD(ctx context.Context, name string) (*apiextensions.CustomResourceDefinition, error) {
	stored, err := c.dynamic.Resource(CRDs).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var crd apiextensions.CustomResourceDefinition
	return &crd, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &crd)
}

// resourceOf prefers the storage version, which can be read when the conversion webhook is dead.
func resourceOf(crd *apiextensions.CustomResourceDefinition) schema.GroupVersionResource {
	resource := schema.GroupVersionResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
	for _, version := range crd.Spec.Versions {
		if version.Served && (version.Storage || resource.Version == "") {
			resource.Version = version.Name
		}
	}
	return resource
}

// CheckUnused returns ErrInUse unless all the objects of a run's CRD are that run's too.
func (c *Client) CheckUnused(ctx context.Context, crd *apiextensions.CustomResourceDefinition) error {
	resource, runID := resourceOf(crd), crd.Labels[clusters.RunLabel]
	isEstablished := func(condition apiextensions.CustomResourceDefinitionCondition) bool {
		return condition.Type == apiextensions.Established && condition.Status == apiextensions.ConditionTrue
	}
	if !slices.ContainsFunc(crd.Status.Conditions, isEstablished) || resource.Version == "" {
		return nil
	}
	list, err := c.metadata.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("looking for other people's %s: %w", crd.Name, err)
	}
	checked := map[string]bool{}
	for _, object := range list.Items {
		if object.Labels[clusters.RunLabel] == runID || checked[object.Namespace] {
			continue
		}
		inUse := fmt.Errorf("%w: %s", ErrInUse, Ref{resource, object.Namespace, object.Name})
		if object.Namespace == "" {
			return inUse
		}
		switch run, err := c.RunOf(ctx, Ref{Resource: Namespaces, Name: object.Namespace}); {
		case apierrors.IsNotFound(err): // the namespace has just gone, and the object with it
		case err != nil:
			return err
		case run != runID:
			return inUse
		}
		checked[object.Namespace] = true
	}
	return nil
}

// keepIfInUse returns an error if a CRD has to stay.
func (c *Client) keepIfInUse(ctx context.Context, name string) error {
	crd, err := c.CRD(ctx, name)
	if err != nil {
		return err
	}
	err = c.CheckUnused(ctx, crd)
	if !errors.Is(err, ErrInUse) {
		return err
	}
	err = fmt.Errorf("%w; delete that, or take the label %s off the CRD to keep both", err, clusters.RunLabel)
	if crd.Spec.Conversion.Strategy == apiextensions.WebhookConverter {
		return errors.Join(err, c.stopConverting(ctx, name))
	}
	return err
}

// stopConverting leaves a CRD with only its storage version. A conversion webhook that has gone
// with the run would keep namespaces from being deleted.
func (c *Client) stopConverting(ctx context.Context, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		crd, err := c.dynamic.Resource(CRDs).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
		for _, version := range fieldpath.Find(crd.Object, fieldpath.MustParse("spec.versions[*]"), fieldpath.NoKeys) {
			fields := version.Value.(map[string]any)
			fields["served"] = fields["storage"]
		}
		_, err = c.dynamic.Resource(CRDs).Update(ctx, crd, metav1.UpdateOptions{})
		return err
	})
}
