// Package preserve checks that a tool's writes are accepted and lose nothing.
package preserve

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diagnose"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// Specs has one spec for each field check in each family.
func Specs(p *plan.Plan) (specs []suite.Spec) {
	for _, family := range p.Families() {
		for _, check := range p.FieldChecks(family.FixtureKind()) {
			since := check.Since
			if check == fixtures.Plain() {
				since = clusters.OldestMinor
			}
			specs = append(specs, suite.Spec{
				Check: result.Check{
					ID: check.ID, Title: check.Title, Headline: check.Headline || plan.IsOwn(check),
					RequiredFrom: suite.Minor(since), RequiredUntil: suite.Minor(check.Until),
				},
				Family: family,
				Run: func(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict) {
					keeps(ctx, lab, verdict, family, check)
				},
			})
		}
	}
	return specs
}

func keeps(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict, family plan.Family, check *fixtures.Check) {
	verdict.Unless(trial.NotApplicable(lab.Job, family.FixtureKind(), check))
	if !plan.IsOwn(check) && check.On(family.FixtureKind(), lab.Job.Server()).NeedsGate {
		verdict.Gated()
	}
	seen := lab.Present(ctx).Evidence(family, check)
	explain := diagnose.Case{Job: lab.Job, Family: family, Check: check}

	// The tool had a fair chance.
	if len(seen.Damage) == 0 {
		verdict.Unless(seen.Trouble)
	}
	verdict.ElseInconclusive(result.NotStored, "the server did not store %s, although it should have", strings.Join(seen.Unstored, ", ")).
		Expect(seen.Unstored).To(BeEmpty())

	// What its CRD pruned it never saw, so that comes before whatever followed from it.
	pruned := slices.DeleteFunc(slices.Clone(seen.Damage), func(d trial.Damage) bool { return d.Stage != trial.InResource })
	verdict.Else(func() *trial.Finding { return explain.Damage(pruned) }).Expect(diagnose.Paths(pruned)).To(BeEmpty())

	// Its write was accepted. A refusal is the field's only if the plain fixture met none.
	refused := seen.Refusal != nil
	mayDecline := check.MayBeDeclined() && seen.ControlPassed
	declined := mayDecline && refused && seen.Refusal.Reason == result.Blocked && diagnose.OfComplaint(seen.Refusal.Message) != diagnose.StrictDecode
	blamed := !declined && refused && !seen.Refusal.Blameless && (seen.ControlPassed || seen.Refusal.NeedsNoControl())
	verdict.Else(func() *trial.Finding { return explain.Refusal(seen) }).Expect(blamed).To(BeFalse())

	// Nothing was lost, in any revision.
	verdict.Else(func() *trial.Finding { return explain.Damage(seen.Damage) }).Expect(diagnose.Paths(seen.Damage)).To(BeEmpty())

	// That is worth something only if it did its job.
	if declined {
		seen.Silence = "the tool declined the object: " + seen.Refusal.Message
	}
	verdict.ElseInconclusive(result.NeverActed, "%s\nIf that is meant, add to unsupported:\n  - {check: %s, reason: WHY}", seen.Silence, check.ID).
		Expect(mayDecline && seen.Silence != "").To(BeFalse())
	verdict.Else(func() *trial.Finding { return trial.ControlRefused(seen.Refusal) }).Expect(refused).To(BeFalse())
	verdict.RequireProof(seen)
	verdict.Else(func() *trial.Finding { return explain.Unmet(seen.Unmet) }).Expect(seen.Unmet).To(BeEmpty())
}
