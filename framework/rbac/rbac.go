// Package rbac tells what the rules of Kubernetes' roles allow.
package rbac

import (
	"path"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// A Request is a verb on a resource, or on one of its subresources.
type Request struct {
	Verb        string
	Resource    schema.GroupResource
	Subresource string
}

// Allows says that the rules allow the request for at least one object.
func Allows(rules []rbacv1.PolicyRule, request Request) bool {
	all, names := AllowedObjects(rules, request)
	return all || len(names) > 0
}

// AllowedObjects tells whether the rules allow the request for all objects, or else for which names.
func AllowedObjects(rules []rbacv1.PolicyRule, request Request) (all bool, names []string) {
	for _, rule := range rules {
		wanted := rbacv1.PolicyRule{
			Verbs:         []string{request.Verb},
			APIGroups:     []string{request.Resource.Group},
			Resources:     []string{path.Join(request.Resource.Resource, request.Subresource)},
			ResourceNames: rule.ResourceNames,
		}
		if covers, _ := validation.Covers([]rbacv1.PolicyRule{rule}, []rbacv1.PolicyRule{wanted}); !covers {
			continue
		}
		if len(rule.ResourceNames) == 0 {
			return true, nil
		}
		names = append(names, rule.ResourceNames...)
	}
	slices.Sort(names)
	return false, slices.Compact(names)
}

// RulesIn gives the rules of a Role or a ClusterRole, or those of the built-in role that a binding
// names. Any other object has none, and neither has one that the server would refuse as malformed.
func RulesIn(object map[string]any) []rbacv1.PolicyRule {
	apiVersion, _ := object["apiVersion"].(string)
	if schema.FromAPIVersionAndKind(apiVersion, "").Group != rbacv1.GroupName {
		return nil
	}
	var roleOrBinding struct {
		Rules   []rbacv1.PolicyRule `json:"rules"`
		RoleRef rbacv1.RoleRef      `json:"roleRef"`
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object, &roleOrBinding) != nil {
		return nil
	}
	if rules, found := BuiltInRole(roleOrBinding.RoleRef); found {
		return rules
	}
	return roleOrBinding.Rules
}
