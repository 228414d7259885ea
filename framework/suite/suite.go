// Package suite runs checks as Ginkgo specs, and turns each spec's end into a result.
package suite

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// A Suite lists the specs that a plan calls for, whatever its filter says.
type Suite func(*plan.Plan) []Spec

// A Spec is one check in one family. Family is zero for a check on the tool as a whole.
type Spec struct {
	Check  result.Check
	Family plan.Family
	// Run passes by returning. It ends any other way through the Verdict.
	Run func(context.Context, *trial.Lab, *Verdict)
}

// All lists the specs of the suites, in order.
func All(suites []Suite, p *plan.Plan) (specs []Spec) {
	for _, suite := range suites {
		specs = append(specs, suite(p)...)
	}
	return specs
}

// Selected keeps the specs that the plan's filter lets run.
func Selected(specs []Spec, p *plan.Plan) []Spec {
	return slices.DeleteFunc(slices.Clone(specs), func(spec Spec) bool { return !p.Checks.Selects(spec.Check.ID) })
}

// Checks lists each check once, with the number of its specs.
func Checks(specs []Spec) (checks []result.Check) {
	positions := map[string]int{}
	for _, spec := range specs {
		if _, seen := positions[spec.Check.ID]; !seen {
			positions[spec.Check.ID], checks = len(checks), append(checks, spec.Check)
		}
		checks[positions[spec.Check.ID]].Instances++
	}
	return checks
}

// Blank is the spec's result on a job's cluster, but for the outcome.
func (s Spec) Blank(job *plan.Job) result.Result {
	return result.Result{ServerVersion: job.Cluster.ServerVersion, Identity: result.Identity{
		Check: s.Check.ID, K8s: Minor(job.Version.Minor), Kind: s.Family.Kind, Variant: s.Family.Variant, Case: s.Family.Case(),
		Backend: job.Backend, Gates: job.Gates,
	}}
}

// Minor gives 1.30 for 30, and "" for 0, which stands for never.
func Minor(minor int) string {
	if minor == 0 {
		return ""
	}
	return fmt.Sprintf("1.%d", minor)
}

// Run runs the specs in order and emits the result of each. Ginkgo allows it once in a process.
func Run(ctx context.Context, lab *trial.Lab, specs []Spec, emit func(result.Result)) {
	ginkgo.Describe(lab.Job.Profile.Name, func() {
		for _, spec := range specs {
			verdict := &Verdict{job: lab.Job, result: spec.Blank(lab.Job)}
			ginkgo.It(fmt.Sprint(spec.Check.ID, " ", spec.Family), func() {
				defer func() { emit(verdict.final()) }()
				spec.Run(ctx, lab, verdict)
				verdict.result.Outcome = result.Pass
			})
		}
	})
	suiteConfig, reporterConfig := ginkgo.GinkgoConfiguration()
	suiteConfig.FailOnEmpty = true
	suiteConfig.Timeout = 0 // sessions have their own deadlines
	reporterConfig.Succinct, reporterConfig.SilenceSkips, reporterConfig.NoColor = true, true, true
	ginkgo.RunSpecs(resultsTell{}, "kubeskew", suiteConfig, reporterConfig)
}

// resultsTell stands in for a testing.T: red alone cannot say which answer it was.
type resultsTell struct{}

func (resultsTell) Fail() {}

// StaysUp is the one check that the versions of a run decide together.
const StaysUp = "behaviour.stays-up"

// Reconcile blames a crash at start on the server's version, if the tool ran well on another.
func Reconcile(results []result.Result) {
	ranElsewhere := slices.ContainsFunc(results, func(r result.Result) bool { return r.Check == StaysUp && r.Outcome == result.Pass })
	for i := range results {
		r := &results[i]
		switch {
		case r.Check != StaysUp || r.Outcome != result.Inconclusive || r.Reason != result.Crashed:
		case ranElsewhere:
			r.Outcome = result.Fail
		default:
			r.Reason, r.Mechanism, r.Diagnosis = result.NeverActed, "", nil
		}
	}
}
