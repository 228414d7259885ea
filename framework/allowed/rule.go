package allowed

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
)

// A rule is an RBAC rule or a webhook rule. For a webhook, verbs holds the operations.
type rule struct {
	webhook                  bool
	groups, resources, verbs []string
	// scope is Cluster or Namespaced if the rule is for only such resources.
	scope string
}

var (
	everything = []string{"*"}
	editing    = rule{groups: everything, verbs: everything, resources: editable()}
	// builtInRoles are in every cluster, so a tool's manifests only bind them.
	builtInRoles = map[string]rule{
		"cluster-admin": {groups: everything, resources: everything, verbs: everything},
		"admin":         editing,
		"edit":          editing,
	}
)

// editable lists the fixtures' resources that the admin and edit roles may write: the namespaced ones.
func editable() []string {
	resources := []string{"*/scale"}
	for _, kind := range fixtures.Kinds() {
		if !kind.ClusterScoped {
			resources = append(resources, kind.GVR.Resource)
		}
	}
	return resources
}

func rulesOf(object map[string]any) (rules []rule) {
	kind := (&unstructured.Unstructured{Object: object}).GroupVersionKind().GroupKind()
	switch kind.String() {
	case "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io":
		for _, item := range listOf[map[string]any](object["rules"]) {
			rules = append(rules, readRule(item, "verbs"))
		}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		role, _, _ := unstructured.NestedStringMap(object, "roleRef")
		if granted, builtIn := builtInRoles[role["name"]]; builtIn && role["kind"] == "ClusterRole" {
			rules = append(rules, granted)
		}
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		for _, hook := range listOf[map[string]any](object["webhooks"]) {
			for _, item := range listOf[map[string]any](hook["rules"]) {
				r := readRule(item, "operations")
				r.webhook = true
				r.scope, _ = item["scope"].(string)
				rules = append(rules, r)
			}
		}
	}
	return rules
}

func readRule(item map[string]any, verbsKey string) rule {
	return rule{groups: listOf[string](item["apiGroups"]), resources: listOf[string](item["resources"]), verbs: listOf[string](item[verbsKey])}
}

func listOf[T any](value any) (list []T) {
	items, _ := value.([]any)
	for _, item := range items {
		if typed, ok := item.(T); ok {
			list = append(list, typed)
		}
	}
	return list
}

func (r rule) allows(verb string, t target) bool {
	has := func(list []string, value string) bool {
		return slices.Contains(list, value) || slices.Contains(list, "*")
	}
	inScope := r.scope != "Cluster" && r.scope != "Namespaced" || t.clusterScoped == (r.scope == "Cluster")
	return inScope && has(r.verbs, verb) && has(r.groups, t.resource.Group) &&
		slices.ContainsFunc(r.resources, func(pattern string) bool { return r.matches(pattern, t) })
}

// matches follows the server: * takes in subresources in a role and not in a
// webhook, and pods/* means something only in a webhook.
func (r rule) matches(pattern string, t target) bool {
	if !r.webhook {
		return pattern == "*" || pattern == t.String() || t.subresource != "" && pattern == "*/"+t.subresource
	}
	resource, subresource, _ := strings.Cut(pattern, "/")
	return (resource == "*" || resource == t.resource.Resource) && (subresource == "*" || subresource == t.subresource)
}
