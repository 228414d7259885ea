package fence

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/fixtures"
)

// forAnyAuthor are the resources that a program may create outside the run's namespaces, as tools do to install themselves.
var forAnyAuthor = sets.New(
	"namespaces",
	"customresourcedefinitions.apiextensions.k8s.io",
	"clusterroles.rbac.authorization.k8s.io",
	"clusterrolebindings.rbac.authorization.k8s.io",
)

// forProfile are the further built-in resources that a profile may create there, besides workloads. Once confined, none of
// them acts on other objects, as an APIService, a NetworkPolicy or a ResourceQuota would.
var forProfile = sets.New(
	"configmaps", "secrets", "serviceaccounts", "services", "endpoints", "persistentvolumeclaims", "nodes",
	"leases.coordination.k8s.io",
	"roles.rbac.authorization.k8s.io",
	"rolebindings.rbac.authorization.k8s.io",
	"priorityclasses.scheduling.k8s.io",
	"runtimeclasses.node.k8s.io",
	"ingressclasses.networking.k8s.io",
	"storageclasses.storage.k8s.io",
	"volumeattributesclasses.storage.k8s.io",
	"csidrivers.storage.k8s.io",
	"deviceclasses.resource.k8s.io",
)

// checkNew decides whether an object may be created outside the run's namespaces.
func (w *write) checkNew(ctx context.Context, kind schema.GroupVersionKind) error {
	resource := w.target.Resource.GroupResource()
	_, isAdmission := admissionConfiners[resource.String()]
	clusterScoped := w.target.Namespace == ""
	if isAdmission || forAnyAuthor.Has(resource.String()) || clusterScoped && w.run.MayCreate(kind) {
		return nil
	}
	if w.author == Profile {
		known, _ := fixtures.KindOf(resource)
		if known.HasPod || forProfile.Has(resource.String()) || !isBuiltIn(resource.Group) {
			return nil
		}
		return reachesOthers(w.target)
	}
	if clusterScoped && !isBuiltIn(resource.Group) {
		crdOwner, err := w.whose(ctx, existing.Ref{Resource: existing.CRDs, Name: resource.String()})
		if err != nil || crdOwner == ours {
			return err
		}
	}
	return notOurs(w.target)
}

func isBuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiregistration.k8s.io"
}
