package audit

import (
	"context"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeskew/kubeskew/framework/webhook"
)

const admissionAPI = "/apis/" + admission.GroupName

// A hook is a webhook of either type.
type hook struct {
	webhook.Webhook
	configuration string
	mutating      bool
}

func (h hook) id() hookID { return hookID{h.Name, h.mutating} }

// A chain is what may change or refuse an object in one namespace.
type chain struct {
	hooks []hook
	// unlisted says that the webhooks could not all be listed.
	unlisted bool
	// others are what may change any object, as far as we can see.
	others []string
	// namespace is nil if its labels could not be read.
	namespace labels.Set
}

func (c *chain) readWebhooks(ctx context.Context, from *cluster) error {
	for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		var list admission.MutatingWebhookConfigurationList
		if err := from.get(ctx, admissionAPI+"/v1/"+resource, &list); err != nil {
			c.unlisted = true
			c.others = append(c.others, "a webhook that could not be listed")
			return err
		}
		for _, configuration := range list.Items {
			for _, entry := range configuration.Webhooks {
				c.hooks = append(c.hooks, hook{entry, configuration.Name, strings.HasPrefix(resource, "mutating")})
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

// request is an attempt, as a webhook's rules and selectors see it in an operation.
func (c *chain) request(sent *attempt, operation admission.OperationType) webhook.Request {
	return webhook.Request{
		Operation:       operation,
		Resource:        sent.resource,
		Labels:          sent.labels,
		MutatedLabels:   sent.mutatedLabels,
		NamespaceLabels: c.namespace,
	}
}

// reaches says whether a webhook would get an attempt's object in an operation.
func (c *chain) reaches(h hook, sent *attempt, operation admission.OperationType) webhook.Match {
	return webhook.MatchRequest(h.Webhook, c.request(sent, operation))
}

func (c *chain) selectsNamespace(h hook) webhook.Match {
	return webhook.MatchNamespace(h.Webhook, webhook.Request{NamespaceLabels: c.namespace})
}
