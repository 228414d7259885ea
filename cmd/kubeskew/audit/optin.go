package audit

import (
	"context"
	"maps"
	"slices"

	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// labelledFor gives an auditor whose fixtures have the labels that a webhook's objectSelector wants, or nil if the
// webhook has been selected already or cannot be. Each selector gets its own fixtures, since two may exclude each other.
func (a *auditor) labelledFor(h hook) *auditor {
	isLeftOut := slices.ContainsFunc(a.report.Webhooks, func(w Webhook) bool {
		return w.Coverage == NotSelected && w.Name == h.Name && w.Configuration == h.configuration && w.Mutating == h.mutating
	})
	if !isLeftOut {
		return nil
	}
	added := webhook.LabelsFor(h.ObjectSelector)
	// The user's own value for a key stands.
	maps.DeleteFunc(added, func(key, _ string) bool { return labels.Set(a.Labels).Has(key) })
	labelled := &auditor{Options: a.Options, cluster: a.cluster, chain: a.chain, name: a.name, server: a.server, addedLabels: added}
	labelled.Labels = labels.Merge(a.Labels, added)

	for _, s := range a.surveys {
		control := labelled.prepare(s.kind, nil, labelled.OptIn)
		if max(a.chain.reaches(h, control, admission.Create), a.chain.reaches(h, control, admission.Update)) != webhook.Never {
			return labelled
		}
	}
	return nil
}

// An optInEffect is the difference that the user's own labels and annotations make to the plain fixtures.
type optInEffect int

// The effects, from least to most.
const (
	noEffect              optInEffect = iota
	noEffectOnTheAccepted             // and some kind was refused
	selectsAnIdleWebhook
	changesTheAnswer
)

// measureOptIn sends each plain fixture again, without the user's labels and annotations.
func (a *auditor) measureOptIn(ctx context.Context) optInEffect {
	effect := noEffect
	if len(a.Labels) == len(a.addedLabels) && len(a.Annotations) == 0 {
		return effect
	}
	for _, s := range a.surveys {
		if s.control.refusal != nil {
			effect = max(effect, noEffectOnTheAccepted)
			continue
		}
		without := a.send(ctx, s.kind, nil, OptIn{Labels: a.addedLabels})
		if without.refusal != nil {
			return changesTheAnswer
		}
		a.applyTo(s.kind, without.stored)
		if len(diff.Objects(without.stored, s.control.stored, s.kind.ListKeys)) > 0 {
			return changesTheAnswer
		}
		for _, h := range a.chain.hooks {
			if a.chain.reaches(h, s.control, admission.Create) > a.chain.reaches(h, without, admission.Create) {
				effect = selectsAnIdleWebhook
			}
		}
	}
	return effect
}

// reportOptIn catches a mistyped label or annotation: an injector that stays idle keeps every field.
func (a *auditor) reportOptIn(effect optInEffect) {
	const noDifference = "Your labels and annotations made no difference to any webhook, " +
		"so the injector that they are meant for did not act."
	r := &a.report
	switch {
	case len(a.Labels)+len(a.Annotations) == 0:
		if slices.ContainsFunc(a.chain.hooks, func(h hook) bool { return h.mutating }) {
			r.BlindSpots = append(r.BlindSpots, "What an injector does to an object that opts in by more than its selector asks for: "+
				"no --label or --annotation was given, so it may have changed nothing.")
		}
	case effect == selectsAnIdleWebhook:
		r.BlindSpots = append(r.BlindSpots,
			"What an injector does when it injects: your labels select a webhook, but it left the plain fixtures as they were.")
	case effect == noEffectOnTheAccepted:
		r.Doubts = append(r.Doubts, noDifference+" It may be meant for a kind that was refused.")
	case effect == noEffect:
		r.Doubts = append(r.Doubts, noDifference)
	}
}
