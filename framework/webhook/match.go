// Package webhook tells what the API server does with admission webhooks: which
// ones it calls for a request, and how it words a rejection.
package webhook

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
)

// A Webhook is a mutating or a validating one. The mutating type has all the fields of both.
type Webhook = admissionv1.MutatingWebhook

// EntriesOf gives the webhooks of a mutating or validating configuration, untyped. Any other object has none.
func EntriesOf(object map[string]any) (entries []map[string]any) {
	apiVersion, _ := object["apiVersion"].(string)
	if schema.FromAPIVersionAndKind(apiVersion, "").Group != admissionv1.GroupName {
		return nil
	}
	items, _ := object["webhooks"].([]any)
	for _, item := range items {
		if entry, isMap := item.(map[string]any); isMap {
			entries = append(entries, entry)
		}
	}
	return entries
}

// DecodeRules reads what MatchRules needs from one entry of a configuration. It leaves
// the rest, since a repository's manifests often have placeholders there, as in caBundle.
func DecodeRules(entry map[string]any) (hook Webhook, err error) {
	needed := map[string]any{"rules": entry["rules"], "matchPolicy": entry["matchPolicy"]}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(needed, &hook)
	return hook, err
}

// A Request is a write, as a webhook's rules and selectors see it.
type Request struct {
	Operation     admissionv1.OperationType
	Resource      schema.GroupVersionResource
	Subresource   string
	ClusterScoped bool

	Labels labels.Set
	// MutatedLabels are other labels that the object may have once earlier webhooks have patched it.
	MutatedLabels []labels.Set
	// NamespaceLabels is nil if they are not known.
	NamespaceLabels labels.Set
}

// A Match says whether the server sends a request to a webhook. Use min to require several.
type Match int

// The matches, from least to most.
const (
	Never Match = iota
	Maybe       // only the server can tell
	Always
)

// MatchRequest looks at all that the server does: rules, selectors and match conditions.
func MatchRequest(hook Webhook, request Request) Match {
	match := min(MatchRules(hook, request), MatchNamespace(hook, request), matchObject(hook, request))
	if len(hook.MatchConditions) > 0 {
		return min(match, Maybe)
	}
	return match
}

// MatchRules looks at the rules and the matchPolicy alone. Unless that is Exact, a rule for another
// version of the resource gives Maybe: the server converts the object, if it serves that version.
func MatchRules(hook Webhook, request Request) Match {
	attributes := request.attributes()
	exact := hook.MatchPolicy != nil && *hook.MatchPolicy == admissionv1.Exact
	best := Never
	for _, rule := range hook.Rules {
		matcher := rules.Matcher{Rule: rule, Attr: attributes}
		if matcher.Matches() {
			return Always
		}
		matcher.Rule.APIVersions = []string{"*"}
		if !exact && matcher.Matches() {
			best = Maybe
		}
	}
	return best
}

// MayAdmit says that the rules may cover the creation or the update of a resource's objects.
func MayAdmit(hook Webhook, resource schema.GroupVersionResource, clusterScoped bool) bool {
	create := Request{Operation: admissionv1.Create, Resource: resource, ClusterScoped: clusterScoped}
	update := create
	update.Operation = admissionv1.Update
	return MatchRules(hook, create) != Never || MatchRules(hook, update) != Never
}

func (r Request) attributes() admission.Attributes {
	// A rule's scope asks only whether there is a namespace.
	namespace := metav1.NamespaceDefault
	if r.ClusterScoped {
		namespace = metav1.NamespaceNone
	}
	return admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, namespace, "",
		r.Resource, r.Subresource, admission.Operation(r.Operation), nil, false, nil)
}

// MatchNamespace looks at the namespaceSelector alone.
func MatchNamespace(hook Webhook, request Request) Match {
	switch {
	case request.Resource.GroupResource() == schema.GroupResource{Resource: "namespaces"}:
		return matchSelector(hook.NamespaceSelector, request.Labels)
	case request.ClusterScoped:
		return Always
	case request.NamespaceLabels == nil:
		return matchSelector(hook.NamespaceSelector)
	}
	return matchSelector(hook.NamespaceSelector, request.NamespaceLabels)
}

func matchObject(hook Webhook, request Request) Match {
	return matchSelector(hook.ObjectSelector, append([]labels.Set{request.Labels}, request.MutatedLabels...)...)
}

// matchSelector takes each set of labels that an object may have, or none if they are not known.
func matchSelector(selector *metav1.LabelSelector, possible ...labels.Set) Match {
	if selector == nil {
		return Always
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	switch {
	case err != nil:
		return Maybe
	case parsed.Empty():
		return Always
	case len(possible) == 0:
		return Maybe
	}
	selected := 0
	for _, set := range possible {
		if parsed.Matches(set) {
			selected++
		}
	}
	switch selected {
	case 0:
		return Never
	case len(possible):
		return Always
	}
	return Maybe
}

// LabelsFor gives the labels that an object needs for a selector to pick it.
func LabelsFor(selector *metav1.LabelSelector) labels.Set {
	if selector == nil {
		return nil
	}
	needed := labels.Merge(nil, selector.MatchLabels)
	for _, term := range selector.MatchExpressions {
		switch {
		case needed.Has(term.Key):
		case term.Operator == metav1.LabelSelectorOpIn && len(term.Values) > 0:
			needed[term.Key] = term.Values[0]
		case term.Operator == metav1.LabelSelectorOpExists:
			needed[term.Key] = "true"
		}
	}
	return needed
}
