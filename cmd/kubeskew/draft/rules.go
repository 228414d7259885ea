package draft

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/rbac"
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

// mayWrite lists the kinds on which the repository's roles allow one of the verbs.
func (r *repository) mayWrite(verbs ...string) []string {
	var rules []rbacv1.PolicyRule
	for _, role := range r.objects(func(o object) bool { return o.GetKind() == "Role" || o.GetKind() == "ClusterRole" }) {
		rules = append(rules, rbac.RulesIn(role.Object)...)
	}
	return kindsWhere(func(kind fixtures.Kind) bool {
		return slices.ContainsFunc(verbs, func(verb string) bool {
			return rbac.Allows(rules, rbac.Request{Verb: verb, Resource: kind.GVR.GroupResource()})
		})
	})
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

func (w webhookEntry) admits(r resource) bool {
	return webhook.MayAdmit(w.rules, r.GroupVersion().WithResource(r.Plural), r.ClusterScoped)
}

// labelsFor gives labels that one of the webhook's selectors picks. It is empty if an object needs none.
func (w webhookEntry) labelsFor(selectorName string) profile.Object {
	fields, _ := w.fields[selectorName].(map[string]any)
	var selector metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return nil
	}
	labels := profile.Object{}
	for key, value := range webhook.LabelsFor(&selector) {
		// The server sets this one itself.
		if key != corev1.LabelMetadataName {
			labels[key] = value
		}
	}
	return literal(labels).(profile.Object)
}
