package access

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

func (x *Index) byWebhooks(pod Pod) (a Access) {
	for i := range x.webhooks {
		hook := &x.webhooks[i]
		ref := hook.ClientConfig.Service
		if ref == nil {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(x.services[ref.Name]), func(s service) bool { return !mayBeSame(s.Namespace, ref.Namespace) })
		selects := slices.ContainsFunc(named, func(s service) bool {
			return len(s.Spec.Selector) > 0 && mayBeSame(s.Namespace, pod.Namespace) && labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(pod.Labels))
		})
		switch {
		case selects:
			hook.served, a.Own, a.Grants = true, true, append(a.Grants, hook.grants...)
		case len(named) == 0 && !x.Live && len(hook.grants) > 0:
			a.Gaps = append(a.Gaps, "it may serve the webhook "+hook.Name+", whose Service is not in the manifests")
		}
	}
	return a
}

// grants takes no account of selectors, which a label can satisfy at any time.
func (hook hookSpec) grants(mutating bool) (grants []Grant) {
	how := "validating webhook"
	if mutating {
		how = "mutating webhook"
	}
	for _, kind := range fixtures.WorkloadsAndService() {
		if webhook.MayAdmit(webhook.Webhook{Rules: hook.Rules, MatchPolicy: hook.MatchPolicy}, kind.GVR, kind.ClusterScoped) {
			grants = append(grants, Grant{Class: Admission, Kind: kind.Name, How: how})
		}
	}
	return grants
}

// Unserved gives, by name, the webhooks on workloads and Services behind which Of has found no pod.
func (x *Index) Unserved() map[string]Access {
	unserved := map[string]Access{}
	for _, hook := range x.webhooks {
		if grants := hook.grants; !hook.served && len(grants) > 0 {
			unserved[hook.Name] = unserved[hook.Name].With(Access{Grants: grants})
		}
	}
	return unserved
}
