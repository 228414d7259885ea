package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubeskew/kubeskew/fixtures"
)

// BuiltInRole knows the roles that every cluster has, which manifests bind but do not define.
// It gives only their rules for writing the kinds of fixtures, and for acting as someone else.
func BuiltInRole(role rbacv1.RoleRef) (rules []rbacv1.PolicyRule, found bool) {
	switch role.Kind + "/" + role.Name {
	case "ClusterRole/cluster-admin":
		everything := []string{"*"}
		return []rbacv1.PolicyRule{{Verbs: everything, APIGroups: everything, Resources: everything}}, true
	case "ClusterRole/admin", "ClusterRole/edit":
		return editRules(), true
	case "ClusterRole/view", "ClusterRole/system:auth-delegator", "Role/extension-apiserver-authentication-reader":
		return nil, true
	}
	return nil, false
}

func editRules() []rbacv1.PolicyRule {
	core := []string{""}
	rules := []rbacv1.PolicyRule{
		{Verbs: []string{"impersonate"}, APIGroups: core, Resources: []string{"serviceaccounts"}},
		{Verbs: []string{"create"}, APIGroups: core, Resources: []string{"serviceaccounts/token"}},
	}
	for _, kind := range fixtures.Kinds() {
		if !kind.ClusterScoped {
			rules = append(rules, rbacv1.PolicyRule{
				Verbs:     []string{"create", "update", "patch", "delete"},
				APIGroups: []string{kind.GVR.Group},
				Resources: []string{kind.GVR.Resource, kind.GVR.Resource + "/scale"},
			})
		}
	}
	return rules
}
