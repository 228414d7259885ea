// Package future checks whether a tool would keep a field that does not exist yet. It only warns.
package future

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/diagnose"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/trial"
)

type place struct {
	check result.Check
	lost  func(trial.Planting) []trial.Damage
}

var places = []place{
	{
		result.Check{ID: "future.pod-spec", Title: "An unknown field at the top of the pod spec would survive", Headline: true},
		func(p trial.Planting) []trial.Damage { return p.AtTop },
	},
	{
		result.Check{ID: "future.list-items", Title: "An unknown field inside a container would survive", Headline: true},
		func(p trial.Planting) []trial.Damage { return p.InItems },
	},
}

// Specs has one spec for each place in each family that has a pod.
func Specs(p *plan.Plan) (specs []suite.Spec) {
	for _, family := range p.Families() {
		for _, place := range places {
			if family.FixtureKind().HasPod {
				specs = append(specs, suite.Spec{Check: place.check, Family: family, Run: func(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict) {
					wouldKeep(ctx, lab, verdict, family, place)
				}})
			}
		}
	}
	return specs
}

func wouldKeep(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict, family plan.Family, place place) {
	if lab.Job.Installed {
		verdict.Unless(&trial.Finding{Outcome: result.NotApplicable, Reason: result.NoProxy, Message: "nothing can plant a field in what a tool inside the cluster reads"})
	}
	if reason, excluded := lab.Job.Exclusion(&fixtures.Check{ID: place.check.ID}, family.FixtureKind()); excluded {
		verdict.Unless(trial.Declined(reason))
	}
	session := lab.Future(ctx)
	seen := session.Planting(family)
	explain := diagnose.Case{Job: lab.Job, Family: family}

	complaint := session.ComplaintOfPlanted(seen)
	verdict.Else(func() *trial.Finding { return explain.Complaint(complaint) }).Expect(complaint == nil).To(BeTrue())
	verdict.RequireControl(seen.Control)
	verdict.ElseInconclusive(result.Harness, "none of the tool's writes could be replayed").Expect(seen.Replayed).NotTo(BeZero())
	lost := place.lost(seen)
	verdict.Else(func() *trial.Finding { return explain.Planted(lost) }).Expect(diagnose.Paths(lost)).To(BeEmpty())
}
