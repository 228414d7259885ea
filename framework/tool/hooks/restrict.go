package hooks

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/tool/intercept"
)

// RestrictWebhooks lets a configuration's webhooks match only objects in the namespaces that meet a label requirement.
func RestrictWebhooks(configuration, requirement map[string]any) {
	for _, hook := range fieldpath.Find(configuration, fieldpath.MustParse("webhooks[*]"), fieldpath.NoKeys) {
		if fields, isMap := hook.Value.(map[string]any); isMap {
			addOnce(fields, namespaceRequirements, requirement)
			// Objects outside namespaces ignore that selector. A rule for them alone has nothing left to match.
			if rules, isList := fields["rules"].([]any); isList {
				fields["rules"] = slices.DeleteFunc(rules, isForClusterScope)
			}
			fieldpath.Set(fields, fieldpath.MustParse("rules[*].scope"), string(admission.NamespacedScope))
		}
	}
}

func isForClusterScope(rule any) bool {
	fields, _ := rule.(map[string]any)
	return fields["scope"] == string(admission.ClusterScope)
}

// RestrictPolicy does the same for an admission policy or its binding. match leads to its MatchResources.
func RestrictPolicy(object map[string]any, match fieldpath.Path, requirement map[string]any) {
	all := []any{"*"}
	clusterScoped := map[string]any{
		"scope": "Cluster", "apiGroups": all, "apiVersions": all, "operations": all, "resources": []any{"*/*"},
	}
	addOnce(object, match.With(fieldpath.Field("excludeResourceRules")), clusterScoped)
	addOnce(object, match.With(namespaceRequirements...), requirement)
}

var namespaceRequirements = fieldpath.Fields("namespaceSelector", "matchExpressions")

func addOnce(object map[string]any, list fieldpath.Path, item map[string]any) {
	items, _ := fieldpath.Get(object, list).([]any)
	if !slices.ContainsFunc(items, func(other any) bool { return reflect.DeepEqual(other, item) }) {
		fieldpath.Set(object, list, append(items, item))
	}
}

// makeInert asks for a label that no namespace has. It leaves the object selector
// alone, since some tools read it back to decide whether to act.
func makeInert(configuration *unstructured.Unstructured) {
	RestrictWebhooks(configuration.Object, map[string]any{"key": "kubeskew.io/never", "operator": "Exists"})
}

// KeepInert sends a write on so that a webhook configuration in it matches nothing. Otherwise a tool
// that updates its own would be called past the relay, even for the objects that must bypass it.
func KeepInert(write *intercept.Write) (*http.Response, error) {
	if write.APIGroup != admission.GroupName || !strings.HasSuffix(write.Resource, "webhookconfigurations") {
		return write.Send()
	}
	return write.SendEdited(func(configuration *unstructured.Unstructured) error {
		makeInert(configuration)
		return nil
	})
}
