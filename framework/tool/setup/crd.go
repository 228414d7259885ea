package setup

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	crdTimeout  = time.Minute
	crdInterval = 25 * time.Millisecond
)

// awaitServed waits for discovery, which lists a CRD's kind only once it is established, and then until it can be watched.
func (a *Applier) awaitServed(ctx context.Context, crd *unstructured.Unstructured) error {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	// Objects from before cannot be read until the tool, which converts them, is up.
	conversion, _, _ := unstructured.NestedString(crd.Object, "spec", "conversion", "strategy")
	needsTool := conversion == "Webhook" && crd.GetGeneration() > 1
	for _, item := range versions {
		version, _ := item.(map[string]any)
		name, _ := version["name"].(string)
		if version["served"] != true {
			continue
		}
		var last error
		err := wait.PollUntilContextTimeout(ctx, crdInterval, crdTimeout, true, func(ctx context.Context) (bool, error) {
			mapping, err := a.client.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: kind}, name)
			if last = err; err == nil && a.REST != nil && !needsTool {
				last = a.tryWatch(ctx, mapping.Resource)
			}
			return last == nil, nil
		})
		if err != nil {
			return fmt.Errorf("the server does not serve %s: %w (%w)", identify(crd), last, err)
		}
	}
	return nil
}

// tryWatch fails while the server fills its cache of a new kind, which the first request makes it do.
func (a *Applier) tryWatch(ctx context.Context, resource schema.GroupVersionResource) error {
	stream, err := a.REST.Get().AbsPath("apis", resource.Group, resource.Version, resource.Resource).
		Param("watch", "true").Param("resourceVersion", "0").MaxRetries(0).Stream(ctx)
	switch {
	case err == nil:
		return stream.Close()
	case apierrors.IsForbidden(err):
		return nil // on someone else's cluster we may not be allowed to ask
	}
	return err
}

// Defines says whether an object is the CRD of a kind.
func Defines(crd *unstructured.Unstructured, kind schema.GroupKind) bool {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return crd.GetKind() == "CustomResourceDefinition" && kind == schema.GroupKind{Group: group, Kind: name}
}
