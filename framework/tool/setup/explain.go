package setup

import (
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

// Explain adds the remedy to a refusal that comes from the cluster's own
// policy and not from the tool. The error stays recognisable.
func Explain(err error) error {
	says := func(words string) bool { return apierrors.IsForbidden(err) && strings.Contains(err.Error(), words) }
	switch {
	case meta.IsNoMatchError(err):
		return fmt.Errorf("%w; check its apiVersion, or add its CRD to the profile's setup", err)
	case says("violates PodSecurity"):
		return fmt.Errorf("%w; this is the cluster's Pod Security policy, not the tool: exempt kubeskew's namespaces", err)
	case says(" cannot ") || says("attempting to grant RBAC permissions"):
		return fmt.Errorf("%w; the kubeconfig's user lacks this permission, which is not the tool's fault: grant it, or use another --context", err)
	default:
		return err
	}
}
