package audit

import (
	"context"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const admissionAPI = "/apis/" + admission.GroupName

// A hook is a webhook of either type. A validating one's fields are those that both have.
type hook struct {
	admission.ValidatingWebhook
	configuration string
	mutating      bool
}

func (h hook) id() hookID { return hookID{h.Name, h.mutating} }

// A chain is what may change or refuse an object in one namespace.
type chain struct {
	hooks []hook
	// others are what may change any object, as far as we can see.
	others []string
	// namespace is nil if its labels could not be read.
	namespace labels.Set
}

func (c *chain) readWebhooks(ctx context.Context, from *cluster) error {
	for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		var list admission.ValidatingWebhookConfigurationList
		if err := from.get(ctx, admissionAPI+"/v1/"+resource, &list); err != nil {
			c.others = append(c.others, "a webhook that could not be listed")
			return err
		}
		for _, configuration := range list.Items {
			for _, webhook := range configuration.Webhooks {
				c.hooks = append(c.hooks, hook{webhook, configuration.Name, strings.HasPrefix(resource, "mutating")})
			}
		}
	}
	return nil
}

// readPolicies finds the mutating admission policies, so that no webhook is blamed for their work.
func (c *chain) readPolicies(ctx context.Context, from *cluster) error {
	const resource = "mutatingadmissionpolicies"
	var group metav1.APIGroup
	if err := from.get(ctx, admissionAPI, &group); err != nil {
		return err
	}
	for _, version := range group.Versions {
		var served metav1.APIResourceList
		if err := from.get(ctx, admissionAPI+"/"+version.Version, &served); err != nil {
			return err
		}
		if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == resource }) {
			continue
		}
		var policies metav1.PartialObjectMetadataList
		if from.get(ctx, admissionAPI+"/"+version.Version+"/"+resource, &policies) != nil {
			c.others = append(c.others, "a MutatingAdmissionPolicy that could not be listed")
		}
		for _, policy := range policies.Items {
			c.others = append(c.others, "MutatingAdmissionPolicy "+policy.Name)
		}
		break
	}
	return nil
}

// A match says whether the server sends a request to a webhook.
type match int

const (
	never match = iota
	maybe
	always
)

// covers looks at the rules alone.
func (h hook) covers(resource schema.GroupVersionResource, operation admission.OperationType) match {
	best := never
	for _, rule := range h.Rules {
		hasResource := slices.ContainsFunc(rule.Resources, func(name string) bool {
			name = strings.TrimSuffix(name, "/*")
			return name == "*" || name == resource.Resource
		})
		switch {
		case !hasResource || !lists(rule.APIGroups, resource.Group) || !lists(rule.Operations, operation):
		case rule.Scope != nil && *rule.Scope == admission.ClusterScope:
		case lists(rule.APIVersions, resource.Version):
			return always
		case h.MatchPolicy == nil || *h.MatchPolicy == admission.Equivalent:
			// It depends on whether the server still has that other version.
			best = maybe
		}
	}
	return best
}

func lists[T ~string](values []T, wanted T) bool {
	return slices.Contains(values, wanted) || slices.Contains(values, "*")
}

// selects takes an object's labels as sent and as returned, since a webhook
// sees what those before it have made of them.
func selects(selector *metav1.LabelSelector, states ...labels.Set) match {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if selector == nil || err == nil && parsed.Empty() {
		return always
	}
	if err != nil || len(states) == 0 {
		return maybe
	}
	matching := len(slices.DeleteFunc(slices.Clone(states), func(set labels.Set) bool { return !parsed.Matches(set) }))
	switch matching {
	case 0:
		return never
	case len(states):
		return always
	}
	return maybe
}

func (c *chain) selectsNamespace(h hook) match {
	if c.namespace == nil {
		return selects(h.NamespaceSelector)
	}
	return selects(h.NamespaceSelector, c.namespace)
}

// reaches says whether a webhook would get an attempt's object in an operation.
func (c *chain) reaches(h hook, sent *attempt, operation admission.OperationType) match {
	reach := min(h.covers(sent.resource, operation), c.selectsNamespace(h), selects(h.ObjectSelector, sent.labels...))
	if len(h.MatchConditions) > 0 {
		return min(reach, maybe)
	}
	return reach
}
