package inspect

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// A RemovedAPI is a version of a kind that the manifests use, and that the new server does not have.
type RemovedAPI struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// RemovedIn is the first version of Kubernetes without it.
	RemovedIn string `json:"removedIn"`
	// Replacement is the apiVersion to use instead. It is empty if there is none.
	Replacement string `json:"replacement,omitempty"`
	// Objects name each object and its file.
	Objects []string `json:"objects"`
}

// noteIfRemoved says whether any version of Kubernetes has removed the object's API, be it a later one than minor.
func (t *targets) noteIfRemoved(object *unstructured.Unstructured, file string, minor int) bool {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	removal, isRemoved := catalogue.RemovedAPI(resource)
	if !isRemoved || removal.Minor > minor {
		return isRemoved
	}
	at := slices.IndexFunc(t.removed, func(known RemovedAPI) bool {
		return known.APIVersion == object.GetAPIVersion() && known.Kind == object.GetKind()
	})
	if at < 0 {
		at = len(t.removed)
		t.removed = append(t.removed, RemovedAPI{
			APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), RemovedIn: plan.Minor(removal.Minor), Replacement: removal.Replacement,
		})
	}
	// One folder may be both a target and the workloads.
	if name := describe(object) + " in " + file; !slices.Contains(t.removed[at].Objects, name) {
		t.removed[at].Objects = append(t.removed[at].Objects, name)
	}
	return true
}

// laterRemoval puts first what this very upgrade breaks.
func laterRemoval(a, b RemovedAPI) int {
	return cmp.Or(cmp.Compare(b.RemovedIn, a.RemovedIn), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
}
