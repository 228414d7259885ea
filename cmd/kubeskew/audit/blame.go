package audit

import (
	"context"
	"maps"
	"reflect"
	"regexp"
	"slices"

	admission "k8s.io/api/admissionregistration/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// suspects names all that may have changed an attempt's object.
func (a *auditor) suspects(sent *attempt) (names []string) {
	for _, h := range a.chain.hooks {
		if h.mutating && a.chain.reaches(h, sent, admission.Create) != webhook.Never && !a.isDead(h) {
			names = append(names, a.nameOf(h))
		}
	}
	return append(names, a.chain.others...)
}

// isDead says that the server tried a webhook, and never got an answer.
func (a *auditor) isDead(h hook) bool {
	return a.calls != nil && a.calls.answered[h.id()] == 0 && a.calls.failed[h.id()] > 0
}

// nameOf adds the configuration where two of them use one name.
func (a *auditor) nameOf(h hook) string {
	if slices.ContainsFunc(a.chain.hooks, func(other hook) bool { return other.id() == h.id() && other.configuration != h.configuration }) {
		return h.configuration + "/" + h.Name
	}
	return h.Name
}

func (r *Result) blame(suspects []string) {
	if r.Candidates = suspects; len(suspects) == 1 {
		r.Webhook, r.Candidates = suspects[0], nil
	}
}

// storage is what the server does with a field when no webhook is involved.
type storage int

const (
	serverUnknown storage = iota
	serverKeeps
	serverDrops
)

// serverStores finds out whether the server itself drops the field, so that no webhook is blamed for a gate that is off. A
// gate applies to every kind: it is on if any kind keeps the field, and off if one loses it with no webhook involved.
func (j *examiner) serverStores(ctx context.Context, harmed *attempt) storage {
	gates, off := j.gatesOf(harmed.kind)
	// Kinds differ in how strictly they are validated, so for a refusal the metrics count most.
	if harmed.refusal != nil && len(off) > 0 {
		return serverDrops
	}
	if harmed.refusal != nil && harmed.kind.Name == "Pod" && j.needsPodAsWitness(harmed) {
		return j.shownBy(j.send(ctx, harmed.kind, harmed.checks, OptIn{}))
	}
	var witnesses []*attempt
	for _, s := range j.surveys {
		// Before 1.34 a StatefulSet's pod is not validated: it keeps what a gate would refuse.
		if harmed.refusal != nil && s.kind.Name == "StatefulSet" {
			continue
		}
		if sent := s.decisive[j.check]; sent != nil && j.storedAlike(s.kind, harmed.kind) {
			witnesses = append(witnesses, sent)
		}
	}
	if shown := j.shownBy(witnesses...); shown != serverUnknown {
		return shown
	}
	deployment, _ := fixtures.KindNamed("Deployment")
	if j.check != fixtures.Plain() && j.check.PodOnly() && j.check.AppliesTo(deployment) && j.storedAlike(deployment, harmed.kind) {
		if j.template == nil {
			j.template = j.sendAsTemplate(ctx, deployment, j.check)
		}
		if shown := j.shownBy(j.template); shown != serverUnknown {
			return shown
		}
	}
	if len(off) > 0 {
		return serverDrops
	}
	// Whether a Service is valid depends on the cluster's address ranges and ports.
	if len(gates) > 0 && len(j.gates) == 0 || harmed.refusal != nil && !harmed.kind.HasPod {
		return serverUnknown
	}
	return serverKeeps
}

// needsPodAsWitness says that the server's own plugins and rules for Pods may have refused the Pod. Those do
// not apply to templates, so only another Pod can show whether a webhook is to blame.
func (j *examiner) needsPodAsWitness(refused *attempt) bool {
	return j.isOld() || slices.ContainsFunc(j.surveys, func(s *survey) bool { return limitRangeExplains(s.control, refused.refusal) })
}

// limitRangeExplains says that a LimitRange filled in resources, and that the refusal is about resources.
func limitRangeExplains(control *attempt, no *refusal) bool {
	mark := fieldpath.Fields("metadata", "annotations", "kubernetes.io/limit-ranger")
	return fieldpath.Get(control.stored, mark) != nil && resourceAmounts.MatchString(no.message)
}

var resourceAmounts = regexp.MustCompile(`\bresources\b.*\b(requests|limits)\b`)

func (j *examiner) storageIn(kind fixtures.Kind) catalogue.Storage {
	measured, _ := catalogue.CheckNamed(j.check.ID)
	return measured.StorageIn(kind.Name)
}

// storedAlike says that servers store the check in both kinds alike, so that one kind is evidence for the other.
func (j *examiner) storedAlike(kind, other fixtures.Kind) bool {
	return reflect.DeepEqual(j.storageIn(kind), j.storageIn(other))
}

// gatesOf lists the gates that the check has ever needed in a kind, and those that
// the server's metrics show to be off. One that they no longer list is on for good.
func (j *examiner) gatesOf(kind fixtures.Kind) (gates, off []string) {
	gates = j.storageIn(kind).Gates
	for _, gate := range gates {
		if on, listed := j.gates[gate]; listed && !on {
			off = append(off, gate)
		}
	}
	return gates, off
}

func (j *examiner) shownBy(witnesses ...*attempt) storage {
	switch {
	case slices.ContainsFunc(witnesses, func(w *attempt) bool { return w.keeps(j.check) }):
		return serverKeeps
	case slices.ContainsFunc(witnesses, func(w *attempt) bool { return w.harms(j.check) && len(j.suspects(w)) == 0 }):
		return serverDrops
	}
	return serverUnknown
}

// narrow resends the fixture without each opt-in label, to rule out the webhooks that the label selects. If the damage
// stays, one of the others causes it. If it goes, that is only a hint, since any webhook may read the label.
func (j *examiner) narrow(ctx context.Context, sent *attempt, r *Result) {
	optIn, suspects := j.OptIn, j.suspects(sent)
	for _, key := range slices.Sorted(maps.Keys(optIn.Labels)) {
		fewer := optIn.withoutLabel(key)
		if len(suspects) == 1 || slices.Equal(suspects, j.suspects(j.prepare(sent.kind, nil, fewer))) {
			continue
		}
		control := j.send(ctx, sent.kind, nil, fewer)
		if control.refusal != nil {
			continue
		}
		again := j.send(ctx, sent.kind, sent.checks, fewer)
		again.mutatedLabels = append(again.mutatedLabels, control.mutatedLabels...)
		switch rest := j.suspects(again); {
		case again.keeps(j.check):
			r.Message += "; it survives without the label " + key
		case again.harms(j.check) && len(rest) > 0 && len(rest) < len(suspects):
			optIn, suspects = fewer, rest
		}
	}
	r.blame(suspects)
}
