package draft

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// kindsWhere lists the kinds of fixture that pass a test. Workloads, if there are any, are enough for a first profile.
func kindsWhere(covered func(fixtures.Kind) bool) []string {
	var workloads, others []string
	for _, kind := range fixtures.Kinds() {
		switch {
		case !covered(kind):
		case kind.HasPod:
			workloads = append(workloads, kind.Name)
		default:
			others = append(others, kind.Name)
		}
	}
	if len(workloads) == 0 {
		return others
	}
	return workloads
}

// A webhookEntry is one entry of a configuration.
type webhookEntry struct {
	configuration object
	fields        map[string]any
	rules         webhook.Webhook
}

func (w webhookEntry) mutates() bool {
	return w.configuration.GetKind() == "MutatingWebhookConfiguration"
}

func webhooksIn(configurations []object) (all []webhookEntry) {
	for _, configuration := range configurations {
		for _, fields := range webhook.EntriesOf(configuration.Object) {
			if rules, err := webhook.DecodeRules(fields); err == nil {
				all = append(all, webhookEntry{configuration, fields, rules})
			}
		}
	}
	return all
}

// kindsAdmittedBy lists the kinds whose creation or update one of the webhooks may see.
func kindsAdmittedBy(webhooks ...webhookEntry) []string {
	return kindsWhere(func(kind fixtures.Kind) bool {
		return slices.ContainsFunc(webhooks, func(w webhookEntry) bool {
			return webhook.MayAdmit(w.rules, kind.GVR, kind.ClusterScoped)
		})
	})
}

// operationsAdmittedBy lists those on a fixture for which a configuration's webhooks are called.
// Any other object admits none.
func operationsAdmittedBy(configuration object) (operations []admissionv1.OperationType) {
	if configuration == nil {
		return nil
	}
	webhooks := webhooksIn([]object{configuration})
	for _, operation := range []admissionv1.OperationType{admissionv1.Create, admissionv1.Update} {
		kinds := kindsWhere(func(kind fixtures.Kind) bool {
			request := webhook.Request{Operation: operation, Resource: kind.GVR, ClusterScoped: kind.ClusterScoped}
			return slices.ContainsFunc(webhooks, func(w webhookEntry) bool {
				return webhook.MatchRules(w.rules, request) != webhook.Never
			})
		})
		if len(kinds) > 0 {
			operations = append(operations, operation)
		}
	}
	return operations
}

// kindsNamedBy leaves out what only a wildcard admits, if some rule names a kind. A catch-all mostly lets objects through.
func kindsNamedBy(webhooks ...webhookEntry) []string {
	specific := slices.DeleteFunc(slices.Clone(webhooks), func(w webhookEntry) bool {
		return slices.Contains(valuesAt[string](w.fields, "rules[*].resources[*]"), "*")
	})
	if kinds := kindsAdmittedBy(specific...); len(kinds) > 0 {
		return kinds
	}
	return kindsAdmittedBy(webhooks...)
}

func (w webhookEntry) admits(r resource) bool {
	return webhook.MayAdmit(w.rules, r.GroupVersion().WithResource(r.Plural), r.ClusterScoped)
}

// labelsFor gives labels that one sort of selector picks in each of the webhooks. It is empty if an object needs none.
func labelsFor(selectorName string, webhooks ...webhookEntry) profile.Object {
	labels := profile.Object{}
	for _, w := range webhooks {
		fields, _ := w.fields[selectorName].(map[string]any)
		var selector metav1.LabelSelector
		if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
			continue
		}
		for key, value := range webhook.LabelsFor(&selector) {
			labels[key] = value
		}
	}
	delete(labels, corev1.LabelMetadataName) // the server sets this one itself
	return literal(labels).(profile.Object)
}
