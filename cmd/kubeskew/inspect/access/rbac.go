package access

import (
	"fmt"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	rbac "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeskew/kubeskew/fixtures"
)

var (
	everything = []string{"*"}
	editing    = []rbac.PolicyRule{{APIGroups: everything, Resources: everything, Verbs: []string{"create", "update", "patch"}}}
	// builtInRoles are in every cluster, so an add-on's manifests only bind them.
	builtInRoles = map[string][]rbac.PolicyRule{
		"cluster-admin": editing, "admin": editing, "edit": editing,
		"view": nil, "system:auth-delegator": nil, "extension-apiserver-authentication-reader": nil,
	}
	classOfVerb = map[string]Class{"create": Whole, "update": Whole, "patch": Patch}
)

// byRBAC works each account out once, since a cluster has far more workloads than accounts.
func (x *Index) byRBAC(pod Pod) (a Access) {
	account := pod.Namespace + "/" + pod.Account
	if known, found := x.ofAccount[account]; found {
		return known
	}
	for _, binding := range x.bindings {
		applies, own := binds(binding, pod)
		if !applies {
			continue
		}
		rules, gap := x.rulesOf(binding)
		if a.Own = a.Own || own; gap != "" {
			a.Gaps = append(a.Gaps, gap)
		}
		namespace := binding.Namespace
		if binding.Kind == "ClusterRoleBinding" {
			namespace = ""
		}
		a = a.With(x.granted(rules, namespace))
	}
	if !a.Own && !x.Live {
		a.Gaps = append(a.Gaps, "the manifests bind no role to the service account "+pod.Account)
	}
	x.ofAccount[account] = a
	return a
}

// binds says whether a binding is for the pod, and whether it names the pod's own account.
func binds(binding rbac.RoleBinding, pod Pod) (applies, own bool) {
	for _, subject := range binding.Subjects {
		switch subject.Kind {
		case rbac.ServiceAccountKind:
			if subject.Namespace == "" && binding.Kind == "RoleBinding" {
				subject.Namespace = binding.Namespace
			}
			own = own || subject.Name == pod.Account && mayBeSame(subject.Namespace, pod.Namespace)
		case rbac.UserKind:
			rest, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccount:")
			namespace, name, _ := strings.Cut(rest, ":")
			own = own || isAccount && name == pod.Account && mayBeSame(namespace, pod.Namespace)
		case rbac.GroupKind:
			namespace, ofAccounts := strings.CutPrefix(subject.Name, "system:serviceaccounts")
			applies = applies || subject.Name == "system:authenticated" || ofAccounts && mayBeSame(strings.TrimPrefix(namespace, ":"), pod.Namespace)
		}
	}
	return applies || own, own
}

func (x *Index) rulesOf(binding rbac.RoleBinding) (rules []rbac.PolicyRule, gap string) {
	ref := binding.RoleRef
	rules, found := builtInRoles[ref.Name]
	for _, r := range x.roles {
		if r.Kind != ref.Kind || r.Name != ref.Name || r.Kind == "Role" && !mayBeSame(r.Namespace, binding.Namespace) {
			continue
		}
		rules, found = slices.Concat(rules, r.Rules, x.aggregatedInto(r)), true
		if r.AggregationRule != nil && !x.Live {
			gap = "other roles can add to the ClusterRole " + r.Name
		}
	}
	if !found && !x.Live {
		gap = fmt.Sprintf("the %s %s is not in the manifests", ref.Kind, ref.Name)
	}
	return rules, gap
}

func (x *Index) aggregatedInto(r role) (rules []rbac.PolicyRule) {
	if r.AggregationRule == nil {
		return nil
	}
	for _, written := range r.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&written)
		for _, other := range x.roles {
			if err == nil && other.Kind == "ClusterRole" && selector.Matches(labels.Set(other.Labels)) {
				rules = append(rules, other.Rules...)
			}
		}
	}
	return rules
}

// granted leaves out subresources: a write to one cannot change the rest of a spec.
func (x *Index) granted(rules []rbac.PolicyRule, namespace string) (a Access) {
	allows := func(r rbac.PolicyRule, verb, group, resource string) bool {
		return has(r.Verbs, verb) && has(r.APIGroups, group) && has(r.Resources, resource)
	}
	may := func(verb, group, resource string) bool {
		return slices.ContainsFunc(rules, func(r rbac.PolicyRule) bool { return allows(r, verb, group, resource) })
	}
	for _, kind := range fixtures.WorkloadsAndService() {
		for verb, class := range classOfVerb {
			for _, r := range rules {
				if len(r.ResourceNames) == 0 {
					r.ResourceNames = []string{""}
				}
				for i := 0; i < len(r.ResourceNames) && allows(r, verb, kind.GVR.Group, kind.GVR.Resource); i++ {
					a.Grants = append(a.Grants, Grant{class, kind.Name, verb, namespace, r.ResourceNames[i]})
				}
			}
		}
	}
	switch {
	case may("impersonate", "", "serviceaccounts"), may("impersonate", "", "users"), may("impersonate", "", "groups"):
		a.Gaps = append(a.Gaps, "it may act as other users")
	case slices.ContainsFunc(rules, func(r rbac.PolicyRule) bool {
		return len(r.ResourceNames) == 0 && allows(r, "create", "", "serviceaccounts/token")
	}):
		a.Gaps = append(a.Gaps, "it may get the tokens of other service accounts")
	case may("escalate", rbac.GroupName, "clusterroles"), may("bind", rbac.GroupName, "clusterroles"), may("escalate", rbac.GroupName, "roles"), may("bind", rbac.GroupName, "roles"):
		a.Gaps = append(a.Gaps, "it may give itself more roles")
	case !x.Live && (may("create", admission.GroupName, "mutatingwebhookconfigurations") || may("create", admission.GroupName, "validatingwebhookconfigurations")):
		a.Gaps = append(a.Gaps, "it may register webhooks as it runs")
	}
	return a
}

func has[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}
