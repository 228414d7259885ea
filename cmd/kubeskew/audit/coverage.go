package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

func (a *auditor) coverWebhooks() {
	for _, h := range a.chain.hooks {
		watches := slices.ContainsFunc(a.surveys, func(s *survey) bool {
			return webhook.MayAdmit(h.Webhook, s.kind.GVR, s.kind.ClusterScoped)
		})
		if watches {
			coverage, why := a.coverage(h)
			a.report.Webhooks = append(a.report.Webhooks, Webhook{h.Name, h.configuration, h.mutating, coverage, why})
		}
	}
}

func (a *auditor) coverage(h hook) (Coverage, string) {
	var onCreate, onUpdateOnly, refused []string
	reach, calls := webhook.Always, 0
	for _, s := range a.surveys {
		switch created := a.chain.reaches(h, s.control, admission.Create); {
		case created != webhook.Never && s.control.refusal != nil:
			refused = append(refused, s.kind.Name)
		case created != webhook.Never:
			onCreate, reach = append(onCreate, s.kind.Name), min(reach, created)
		case a.chain.reaches(h, s.control, admission.Update) != webhook.Never:
			onUpdateOnly = append(onUpdateOnly, s.kind.Name)
		}
	}
	for _, sent := range a.accepted() {
		if a.chain.reaches(h, sent, admission.Create) != webhook.Never {
			calls++
		}
	}
	switch {
	case len(onCreate)+len(onUpdateOnly)+len(refused) == 0:
		if a.chain.selectsNamespace(h) == webhook.Never {
			return NotSelected, "it wants a namespace with " + metav1.FormatLabelSelector(h.NamespaceSelector)
		}
		return NotSelected, "it wants objects with " + metav1.FormatLabelSelector(h.ObjectSelector)
	case !h.hasSideEffects(admission.SideEffectClassNone) && !h.hasSideEffects(admission.SideEffectClassNoneOnDryRun):
		return NotExercised, "it may have side effects, so the server sends it no dry run"
	}
	var gap string
	switch {
	case len(onUpdateOnly) > 0:
		gap = "it sees only UPDATE of " + strings.Join(onUpdateOnly, ", ") + ", and an audit has no object to update"
	case len(refused) > 0:
		gap = "no fixture was accepted for " + strings.Join(refused, ", ")
	}
	doubt, why := a.doubtOfCalls(h, reach, calls), "on CREATE of "+strings.Join(onCreate, ", ")
	switch {
	case gap != "" && len(onCreate) > 0 && (doubt == "" || a.isAtFault(h)):
		return PartlyExercised, why + ", but " + gap
	case doubt != "" && a.isAtFault(h):
		return PartlyExercised, "for the fixtures that it is at fault for; as for the rest, " + doubt
	case gap != "" || doubt != "":
		return NotExercised, cmp.Or(gap, doubt)
	}
	if h.hasSideEffects(admission.SideEffectClassNoneOnDryRun) {
		why += "; it skips its side effects in a dry run, and may skip more"
	}
	return Exercised, why
}

// isAtFault says that a result names the webhook, which must then have been called.
func (a *auditor) isAtFault(h hook) bool {
	return slices.ContainsFunc(a.report.Results, func(r Result) bool { return r.Webhook == a.nameOf(h) || r.Webhook == h.Name })
}

func (h hook) hasSideEffects(class admission.SideEffectClass) bool {
	return h.SideEffects != nil && *h.SideEffects == class
}

// doubtOfCalls says why a webhook may not have seen each accepted fixture, or returns "". Without
// metrics, we are sure only if it certainly matches and its failurePolicy is Fail.
func (a *auditor) doubtOfCalls(h hook, reach webhook.Match, expected int) string {
	failsOpen := h.FailurePolicy != nil && *h.FailurePolicy == admission.Ignore
	const needsMetrics = "; that takes permission to get /metrics, from the one server that all requests go to"
	switch {
	case reach == webhook.Always && !failsOpen:
		return ""
	case a.calls == nil && failsOpen:
		return "its failurePolicy is Ignore, and nothing shows that it answered" + needsMetrics
	case a.calls == nil:
		return "it may not match the fixtures, and nothing shows that it was called" + needsMetrics
	case a.calls.failed[h.id()] > 0:
		return "calls to it fail, and the server carries on since its failurePolicy is Ignore"
	case a.calls.answered[h.id()] < float64(expected):
		return fmt.Sprintf("it was called for at most %.0f of %d fixtures; see its matchConditions and selectors", a.calls.answered[h.id()], expected)
	}
	return ""
}

// doubtIfNoneSelected rules out a pass that would only show that the server keeps its own fields.
func (a *auditor) doubtIfNoneSelected() {
	selected := slices.ContainsFunc(a.report.Webhooks, func(w Webhook) bool { return w.Coverage != NotSelected })
	if !selected && !a.chain.unlisted {
		a.report.Doubts = append(a.report.Doubts, "No webhook was called, as none selects workloads or Services in this namespace.")
	}
}

func (a *auditor) listBlindSpots() {
	var headlines []string
	for _, check := range auditedChecks() {
		if check.StoredOn(a.server.Minor, true) || check.Until != 0 && check.Until < a.server.Minor {
			continue
		}
		a.report.NewerChecks = append(a.report.NewerChecks, check.ID)
		if check.Headline {
			headlines = append(headlines, check.ID)
		}
	}
	newer := fmt.Sprintf("Fields newer than 1.%d, which this server drops before any webhook sees them", a.server.Minor)
	if len(headlines) > 0 {
		newer += ", such as those of " + strings.Join(headlines, ", ")
	}
	spots := []string{
		newer + ". For those, use kubeskew inspect or kubeskew run.",
		"Controllers and operators, which never see a dry run.",
		"What any webhook does on UPDATE, on a subresource such as status, to other kinds, in other namespaces, or to objects that opt in otherwise.",
	}
	if a.server.Minor > clusters.NewestMinor {
		spots = append(spots, fmt.Sprintf("Fields newer than 1.%d, where this kubeskew's catalogue ends.", clusters.NewestMinor))
	}
	a.report.BlindSpots = append(a.report.BlindSpots, spots...)
}
