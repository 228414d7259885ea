// Package upgrade checks that a new build of a tool leaves alone what the old build settled.
package upgrade

import (
	"context"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/diagnose"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/trial"
)

var noRollout = result.Check{ID: "upgrade.no-surprise-rollout", Title: "The new build changes no pod template unasked", Headline: true}

// Specs has one spec for each family.
func Specs(p *plan.Plan) (specs []suite.Spec) {
	for _, family := range p.Families() {
		specs = append(specs, suite.Spec{Check: noRollout, Family: family, Run: func(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict) {
			seen := lab.Swap(ctx).Handover(family)
			verdict.RequireControl(seen.Old)
			verdict.Else(func() *trial.Finding {
				const message = "with no trigger, the new build changed a pod template, which restarts its pods"
				return diagnose.Case{Job: lab.Job, Family: family}.Conduct(result.RolledOut, diagnose.SurpriseRollout, message, seen.Rollouts, seen.Rollouts[0].Source)
			}).Expect(diagnose.Paths(seen.Rollouts)).To(BeEmpty())
			verdict.RequireControl(seen.New)
		}})
	}
	return specs
}
