package allowed

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubeskew/kubeskew/framework/rbac"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// permissions are the RBAC rules and the webhooks in a tool's manifests.
type permissions struct {
	rules    []rbacv1.PolicyRule
	webhooks []webhook.Webhook
}

func permissionsIn(manifests ...map[string]any) (p permissions) {
	for _, object := range manifests {
		p.rules = append(p.rules, rbac.RulesIn(object)...)
		for _, entry := range webhook.EntriesOf(object) {
			if hook, err := webhook.DecodeRules(entry); err == nil && len(hook.Rules) > 0 {
				p.webhooks = append(p.webhooks, hook)
			}
		}
	}
	return p
}

func (p permissions) allowVerb(verb string, t target) bool {
	return rbac.Allows(p.rules, rbac.Request{Verb: verb, Resource: t.resource.GroupResource(), Subresource: t.subresource})
}

func (p permissions) admitOperation(operation string, t target) bool {
	request := webhook.Request{
		Operation:     admissionv1.OperationType(operation),
		Resource:      t.resource,
		Subresource:   t.subresource,
		ClusterScoped: t.clusterScoped,
	}
	return slices.ContainsFunc(p.webhooks, func(hook webhook.Webhook) bool {
		return webhook.MatchRules(hook, request) != webhook.Never
	})
}

// nameOperation says that a webhook has a rule for the operation, on whatever resource.
func (p permissions) nameOperation(operation string) bool {
	for _, hook := range p.webhooks {
		for _, rule := range hook.Rules {
			named := slices.Contains(rule.Operations, admissionv1.OperationType(operation))
			if named || slices.Contains(rule.Operations, admissionv1.OperationAll) {
				return true
			}
		}
	}
	return false
}
