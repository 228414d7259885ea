package access

import (
	"fmt"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/rbac"
)

var classOfVerb = map[string]Class{"create": Whole, "update": Whole, "patch": Patch}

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
func binds(binding rbacv1.RoleBinding, pod Pod) (applies, own bool) {
	for _, subject := range binding.Subjects {
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			if subject.Namespace == "" && binding.Kind == "RoleBinding" {
				subject.Namespace = binding.Namespace
			}
			own = own || subject.Name == pod.Account && mayBeSame(subject.Namespace, pod.Namespace)
		case rbacv1.UserKind:
			rest, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccount:")
			namespace, name, _ := strings.Cut(rest, ":")
			own = own || isAccount && name == pod.Account && mayBeSame(namespace, pod.Namespace)
		case rbacv1.GroupKind:
			namespace, ofAccounts := strings.CutPrefix(subject.Name, "system:serviceaccounts")
			applies = applies || subject.Name == "system:authenticated" || ofAccounts && mayBeSame(strings.TrimPrefix(namespace, ":"), pod.Namespace)
		}
	}
	return applies || own, own
}

func (x *Index) rulesOf(binding rbacv1.RoleBinding) (rules []rbacv1.PolicyRule, gap string) {
	ref := binding.RoleRef
	rules, found := rbac.BuiltInRole(ref)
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

func (x *Index) aggregatedInto(r role) (rules []rbacv1.PolicyRule) {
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
func (x *Index) granted(rules []rbacv1.PolicyRule, namespace string) (a Access) {
	for _, kind := range fixtures.WorkloadsAndService() {
		for verb, class := range classOfVerb {
			all, names := rbac.AllowedObjects(rules, rbac.Request{Verb: verb, Resource: kind.GVR.GroupResource()})
			if all {
				names = []string{""}
			}
			for _, name := range names {
				a.Grants = append(a.Grants, Grant{class, kind.Name, verb, namespace, name})
			}
		}
	}
	for _, rule := range rules {
		a.Groups = union(a.Groups, rule.APIGroups)
	}
	if gap := x.escalation(rules); gap != "" {
		a.Gaps = append(a.Gaps, gap)
	}
	return a
}

// escalation tells how the rules let their holder do more than they list, or returns "".
func (x *Index) escalation(rules []rbacv1.PolicyRule) string {
	may := func(verb, group string, resources ...string) bool {
		return slices.ContainsFunc(resources, func(resource string) bool {
			return rbac.Allows(rules, rbac.Request{Verb: verb, Resource: schema.GroupResource{Group: group, Resource: resource}})
		})
	}
	anyToken, _ := rbac.AllowedObjects(rules, rbac.Request{
		Verb: "create", Resource: schema.GroupResource{Resource: "serviceaccounts"}, Subresource: "token",
	})
	switch {
	case may("impersonate", "", "serviceaccounts", "users", "groups"):
		return "it may act as other users"
	case anyToken:
		return "it may get the tokens of other service accounts"
	case may("escalate", rbacv1.GroupName, "clusterroles", "roles"), may("bind", rbacv1.GroupName, "clusterroles", "roles"):
		return "it may give itself more roles"
	case !x.Live && may("create", admission.GroupName, "mutatingwebhookconfigurations", "validatingwebhookconfigurations"):
		return "it may register webhooks as it runs"
	}
	return ""
}
