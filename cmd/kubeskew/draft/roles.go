package draft

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/rbac"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

func isRBAC(o object) bool { return o.GroupVersionKind().Group == rbacv1.GroupName }

// mayWrite lists the kinds on which the repository's roles allow one of the verbs.
func (r *repository) mayWrite(verbs ...string) []string { return r.mayWriteTo("", verbs...) }

// mayWriteTo is that for a subresource. A right to one named object, which is mostly the tool's own Deployment, does not count.
func (r *repository) mayWriteTo(subresource string, verbs ...string) []string {
	var rules []rbacv1.PolicyRule
	for _, roleOrBinding := range r.objects(isRBAC) {
		rules = append(rules, rbac.RulesIn(roleOrBinding.Object)...)
	}
	return kindsWhere(func(kind fixtures.Kind) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool {
			all, _ := rbac.AllowedObjects(rules, rbac.Request{Verb: verb, Resource: kind.GVR.GroupResource(), Subresource: subresource})
			return all
		})
	})
}

// leavesWorkloadsAlone says that the tool's roles are all there to read, and that neither they nor its webhooks reach a workload.
func (r *repository) leavesWorkloadsAlone() bool {
	shipped := r.objectsIn(false, isRBAC)
	hasRules := slices.ContainsFunc(shipped, func(o object) bool { return len(rbac.RulesIn(o.Object)) > 0 })
	if !hasRules || len(r.notes) > 0 || mayHaveOtherRights(shipped) {
		return false
	}
	admitted := kindsAdmittedBy(webhooksIn(r.objects(hooks.IsConfiguration))...)
	return !slices.ContainsFunc(slices.Concat(r.mayWrite("create", "update", "patch"), admitted), isWorkloadKind)
}

// mayHaveOtherRights says that an account is bound to a role from elsewhere, or may give itself more.
func mayHaveOtherRights(rolesAndBindings []object) bool {
	index := access.NewIndex(false)
	var accounts []string
	for _, o := range rolesAndBindings {
		index.Add(o)
		accounts = append(accounts, valuesAt[string](o.Object, "subjects[kind=ServiceAccount].name")...)
	}
	return slices.ContainsFunc(accounts, func(account string) bool { return len(index.Of(access.Pod{Account: account}).Gaps) > 0 })
}

func isWorkloadKind(name string) bool {
	kind, _ := fixtures.KindNamed(name)
	return kind.HasPod
}
