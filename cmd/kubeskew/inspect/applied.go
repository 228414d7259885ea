package inspect

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/manifest"
)

// objectsToApply gives a survey's objects as near to what a cluster would get as the files tell.
// An object has no namespace if that is decided elsewhere, and then counts as being in any.
func objectsToApply(survey *manifest.Survey) (objects []manifest.Found) {
	for _, found := range survey.Objects {
		if found.NamespaceReplaced {
			found.SetNamespace("")
		}
		if !isOpenShiftTemplate(found.Unstructured) {
			objects = append(objects, found)
			continue
		}
		for _, object := range objectsOfTemplate(found.Unstructured) {
			objects = append(objects, manifest.Found{Unstructured: object, File: found.File})
		}
	}
	return objects
}

func isOpenShiftTemplate(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	return kind.Kind == "Template" && (kind.Group == "template.openshift.io" || kind.Group == "")
}

// objectsOfTemplate fills in the parameters that have a default.
func objectsOfTemplate(template *unstructured.Unstructured) (objects []*unstructured.Unstructured) {
	var replacements []string
	for _, parameter := range itemsOf(template.Object["parameters"]) {
		name, _ := parameter["name"].(string)
		if value, _ := parameter["value"].(string); value != "" {
			replacements = append(replacements, "${"+name+"}", value)
		}
	}
	defaults := strings.NewReplacer(replacements...)
	for _, fields := range itemsOf(template.Object["objects"]) {
		object := &unstructured.Unstructured{Object: fixtures.Copy(fields, defaults)}
		if written, _, _ := unstructured.NestedString(fields, "metadata", "namespace"); strings.Contains(written, "${") {
			object.SetNamespace("")
		}
		objects = append(objects, object)
	}
	return objects
}
