package suite

import (
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// A Verdict ends a spec with an answer other than a pass.
type Verdict struct {
	job    *plan.Job
	result result.Result
}

// Gated makes any failure a warning: the field needs a gate on this server.
func (v *Verdict) Gated() { v.result.Gated = true }

// Unless ends the spec with the finding, if there is one.
func (v *Verdict) Unless(finding *trial.Finding) {
	if finding == nil {
		return
	}
	r := &v.result
	r.Outcome, r.Reason, r.Message = finding.Outcome, finding.Reason, v.job.Redact(finding.Message)
	r.Paths, r.Mechanism, r.Diagnosis = finding.Paths, finding.Mechanism, finding.Diagnosis
	if r.Diagnosis != nil {
		for i, line := range r.Diagnosis.Diff {
			r.Diagnosis.Diff[i] = v.job.Redact(line)
		}
	}
	if r.Outcome == result.Fail && r.Gated {
		r.Outcome = result.Warn
	}
	if r.Outcome == result.Warn && v.job.Strict {
		r.Outcome = result.Fail
	}
	if r.Outcome == result.NotApplicable || r.Outcome == result.Warn {
		ginkgo.Skip(r.Message)
	}
	ginkgo.Fail(r.Message)
}

// Else gives assertions whose failure ends the spec with this finding.
func (v *Verdict) Else(finding func() *trial.Finding) gomega.Gomega {
	return gomega.NewGomega(func(string, ...int) { v.Unless(finding()) })
}

// ElseInconclusive gives assertions whose failure means that we could not tell.
func (v *Verdict) ElseInconclusive(reason result.Reason, format string, args ...any) gomega.Gomega {
	return v.Else(func() *trial.Finding {
		return &trial.Finding{Outcome: result.Inconclusive, Reason: reason, Message: fmt.Sprintf(format, args...)}
	})
}

// RequireControl ends the spec unless the tool did its job on a plain fixture, undisturbed.
func (v *Verdict) RequireControl(control trial.Evidence) {
	v.Unless(control.Trouble)
	if control.Refusal != nil {
		v.Unless(trial.ControlRefused(control.Refusal))
	}
	v.RequireProof(control)
}

// RequireProof ends the spec unless the tool did its job on the fixture, undisturbed.
func (v *Verdict) RequireProof(evidence trial.Evidence) {
	v.ElseInconclusive(result.NeverActed, "%s", evidence.Silence).Expect(evidence.Silence).To(gomega.BeEmpty())
	v.ElseInconclusive(result.Disturbed, "%s", evidence.Disturbance).Expect(evidence.Disturbance).To(gomega.BeEmpty())
}

func (v *Verdict) final() result.Result {
	if v.result.Outcome == "" {
		v.result.Outcome, v.result.Reason = result.Inconclusive, result.Harness
		v.result.Message = "kubeskew's own spec panicked; see worker.log"
	}
	return v.result
}
