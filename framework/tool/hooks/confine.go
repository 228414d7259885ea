package hooks

import (
	"fmt"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
)

// Confine keeps the webhooks and admission policies among a tool's manifests to the namespaces that a run made.
func Confine(manifests []*unstructured.Unstructured, runID string) error {
	for _, object := range manifests {
		var err error
		if IsConfiguration(object) {
			err = confineWebhooks(object, runID)
		} else if object.GroupVersionKind().Group == admission.GroupName && strings.HasSuffix(object.GetKind(), "AdmissionPolicyBinding") {
			err = confineBinding(object, runID)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func confineWebhooks(object *unstructured.Unstructured, runID string) error {
	configuration, err := decode(object)
	if err != nil {
		return err
	}
	for i := range configuration.Webhooks {
		hook := &configuration.Webhooks[i]
		hook.NamespaceSelector = require(hook.NamespaceSelector, clusters.RunLabel, metav1.LabelSelectorOpIn, runID)
		for j := range hook.Rules {
			hook.Rules[j].Scope = new(admission.NamespacedScope)
		}
	}
	encoded, err := configuration.encode()
	if err == nil {
		*object = *encoded
	}
	return err
}

func confineBinding(binding *unstructured.Unstructured, runID string) error {
	extend := func(item map[string]any, place ...string) error {
		place = append([]string{"spec", "matchResources"}, place...)
		items, _, _ := unstructured.NestedSlice(binding.Object, place...)
		return unstructured.SetNestedSlice(binding.Object, append(items, item), place...)
	}
	if err := extend(map[string]any{"key": clusters.RunLabel, "operator": "In", "values": []any{runID}}, "namespaceSelector", "matchExpressions"); err != nil {
		return err
	}
	// Objects outside namespaces ignore that selector.
	all := []any{"*"}
	return extend(map[string]any{"scope": "Cluster", "apiGroups": all, "apiVersions": all, "operations": all, "resources": []any{"*/*"}}, "excludeResourceRules")
}
