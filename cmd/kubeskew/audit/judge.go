package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

func (a *auditor) judgeAll(ctx context.Context) {
	checks := append([]*fixtures.Check{fixtures.Plain()}, auditedChecks()...)
	results := make([][]Result, len(checks))
	each(checks, func(i int, check *fixtures.Check) {
		j := examiner{auditor: a, check: check}
		for _, s := range a.surveys {
			if sent := s.decisive[check]; sent != nil {
				results[i] = append(results[i], j.result(ctx, sent))
			}
		}
	})
	a.report.Results = slices.Concat(results...)
	for _, s := range a.surveys {
		for _, clash := range s.clashes {
			if !clash.refusal.cause.IsClusterRule() {
				a.report.Doubts = append(a.report.Doubts, fmt.Sprintf("A %s with %d checks, from %s on, was refused, though neither half of them was: %s",
					s.kind.Name, len(clash.checks), clash.checks[0].ID, clash.refusal.message))
			}
		}
	}
	slices.Sort(a.report.Doubts)
}

// An examiner decides what became of one check, in each kind.
type examiner struct {
	*auditor
	check *fixtures.Check
	// template is the check in a PodTemplate, once that was needed.
	template *attempt
}

func (j *examiner) result(ctx context.Context, sent *attempt) Result {
	r := Result{Check: j.check.ID, Kind: sent.kind.Name, Outcome: result.Pass}
	if sent.refusal != nil {
		r.ServerSaid = sent.refusal.message
	}
	switch {
	case sent.keeps(j.check):
	case sent.refusal != nil && j.check == fixtures.Plain():
		r.Outcome, r.Message = result.Inconclusive, "nothing of this kind was tested: "+sent.refusal.explain()
	case sent.harms(j.check):
		j.harmed(ctx, sent, &r)
	default:
		j.refused(ctx, sent, &r)
	}
	r.Outcome = result.Weigh(r.Outcome, j.check.On(sent.kind, j.server).NeedsGate, j.Strict)
	return r
}

// isOld says that every library knows the check's fields, so that skew cannot be what harms them.
func (j *examiner) isOld() bool { return !j.check.IsNew() }

// refused judges a refusal other than the server's own validation.
func (j *examiner) refused(ctx context.Context, sent *attempt, r *Result) {
	no := sent.refusal
	r.Outcome, r.Message = result.Inconclusive, no.explain()
	switch {
	case j.check.Privileged && (no.cause == webhook.Denied || no.cause == webhook.PodSecurity || no.cause == webhook.Policy):
		r.Outcome, r.Message = result.NotApplicable, "it needs privilege, which the cluster declines on purpose"
	case no.cause == webhook.MissingReference && j.isOld():
		r.Outcome = result.NotApplicable
	case no.cause == webhook.Denied && j.isOld():
		r.Outcome, r.Reason, r.Webhook = result.Warn, result.Blocked, no.webhook
		r.Message = "it refuses fields that every library knows, so perhaps on purpose"
	case no.cause.IsWebhook():
		// A webhook that is down, or fails now and then, is not refusing this field.
		again, control := j.send(ctx, sent.kind, sent.checks, j.OptIn), j.send(ctx, sent.kind, nil, j.OptIn)
		if control.refusal != nil || again.refusal == nil || again.refusal.cause != no.cause || again.refusal.webhook != no.webhook {
			r.Message = "a webhook refused the fixture, but on a second try not that fixture alone"
			return
		}
		r.Outcome, r.Reason, r.Webhook = result.Fail, result.Blocked, no.webhook
		r.Message = "it refuses or fails on the fixture, yet takes the plain one"
		if no.webhook == "" {
			r.blame(j.suspects(sent))
		}
	}
}

// harmed judges a field that was damaged, or an object that the server found invalid.
func (j *examiner) harmed(ctx context.Context, sent *attempt, r *Result) {
	r.Reason, r.Message = result.Rejected, "the server refuses what is left of the fixture"
	if sent.refusal == nil {
		r.Reason, r.Message = result.Changed, "the value was changed"
		for _, change := range sent.damage(j.check) {
			r.Paths = append(r.Paths, change.Path.String())
			if change.Type == diff.Removed {
				r.Reason, r.Message = result.Lost, "the field was dropped"
			}
		}
	}

	suspects := j.suspects(sent)
	stores := serverDrops
	if len(suspects) > 0 {
		stores = j.serverStores(ctx, sent)
	}
	gates, off := j.gatesOf(sent.kind)
	if len(off) > 0 {
		gates = off
	}
	gate := "the feature gate " + strings.Join(gates, " or ")
	switch {
	case r.Reason == result.Changed && j.isOld():
		// Built-in plugins do this too, as AlwaysPullImages does.
		r.Outcome, r.Candidates = result.Warn, append(suspects, "the server's own admission plugins")
		r.Message = "a value that every library knows was changed, so perhaps on purpose"
	case stores == serverDrops && len(gates) > 0 && (len(j.gates) == 0 || len(off) > 0):
		*r = Result{Check: r.Check, Kind: r.Kind, Outcome: result.NotApplicable, Message: gate + " is off"}
	case stores == serverDrops:
		r.Outcome, r.Reason, r.Message = result.Inconclusive, "", "the server does not store it although it should, and no webhook is the cause"
	case stores == serverUnknown:
		r.Outcome, r.Reason, r.Candidates = result.Inconclusive, "", suspects
		r.Message = "either the server's own settings refuse it, or a webhook damages it"
		if len(gates) > 0 {
			r.Message = "either " + gate + " is off, or a webhook damages it; from 1.26, permission to get /metrics tells which"
		}
	default:
		r.Outcome = result.Fail
		j.narrow(ctx, sent, r)
	}
}
