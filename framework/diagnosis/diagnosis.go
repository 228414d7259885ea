// Package diagnosis explains a verdict: what happened, by which mechanism, which library knows the field, and the remedy.
// It never changes a verdict. The words are data, in rules.yaml and mechanisms.yaml.
package diagnosis

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// An Explainer explains the verdicts of one judge.
type Explainer struct {
	job   *plan.Job
	judge *judge.Judge
	// ownsToAdd covers every fixture, so that one edit of the profile is enough.
	ownsToAdd func() []string
}

// New needs the job for the tool's library and the timeout.
func New(job *plan.Job, j *judge.Judge) *Explainer {
	e := &Explainer{job: job, judge: j}
	e.ownsToAdd = sync.OnceValue(e.findOwnsToAdd)
	return e
}

// An Explanation is a result without its identity and its files.
type Explanation struct {
	result.Result
	Rule judge.RuleID
	// RequestBody is that of the write at fault.
	RequestBody record.JSON
	// OwnContainer is set if the fault was found by trying that container of the tool's.
	OwnContainer string
}

// Explain puts a verdict into words.
func (e *Explainer) Explain(verdict judge.Verdict) Explanation {
	text := ruleTexts()[verdict.Rule]
	explanation := Explanation{Rule: verdict.Rule, Result: result.Result{
		Outcome: verdict.Outcome, Reason: verdict.Reason, Gated: verdict.Gated,
		Message: e.fillIn(text.Message, verdict), Whose: text.Whose, NextStep: text.NextStep,
	}}
	if verdict.Fixture != nil {
		explanation.OwnContainer = verdict.Fixture.OwnContainer
	}
	if len(verdict.Violations) > 0 {
		e.explainFailure(&explanation, verdict)
	} else if verdict.Outcome == result.Inconclusive && verdict.Fixture != nil {
		e.explainGap(&explanation.Result, verdict)
	}
	if failure := verdict.Provisional; failure != nil {
		mechanism := e.mechanismOf(*failure)
		explanation.Provisional = &result.Provisional{Reason: failure.Reason, Mechanism: mechanism, Remedy: e.remedy(mechanism, *failure)}
	}
	return explanation
}

func (e *Explainer) fillIn(message string, verdict judge.Verdict) string {
	var kind string
	if verdict.Fixture != nil {
		kind = verdict.Fixture.Kind.Name
	}
	return strings.NewReplacer("{detail}", verdict.Detail, "{timeout}", e.job.Timeout.String(), "{kind}", kind).Replace(message)
}

// explainGap adds what else the fixture shows of why it proves nothing.
func (e *Explainer) explainGap(gap *result.Result, verdict judge.Verdict) {
	fixture := verdict.Fixture
	switch verdict.Rule {
	case judge.FixtureRejected:
		if webhook.ParseRejection(fixture.Failure().Status).Cause == webhook.PodSecurity {
			gap.Message += "\nThe cluster enforces Pod Security. To test this, label the Namespace ${namespace} " +
				"pod-security.kubernetes.io/enforce: privileged in setup."
		}
	case judge.RejectedOnControl:
		explainRejectedControl(gap, fixture)
	case judge.ActedOutsideOwns:
		gap.Message += "\n" + ownsAdvice(e.additionsOutsideOwns(func(other *timeline.Fixture) bool { return other.IsControl() }))
		return
	case judge.DidNotAct:
		if rejected := e.lastRejectedRequest(); rejected != nil && fixture.IsControl() {
			gap.Message += ", and the server refused its write to another object: " + rejected.Summary() + ": " + rejected.Status.Message
		}
	}
	if gap.Reason != result.NeverActed || gap.Whose != "" || fixture.Acted {
		return
	}
	if !fixture.IsPlain() {
		gap.Whose = result.ByTool
		gap.NextStep = "The tool did its job on a plain object. Read its log for why it skips one with this field; " +
			"if that is meant, list the check under unsupported."
	} else if e.actedOnAnotherControl(fixture) {
		gap.Message = "while other fixtures were there: " + gap.Message
		gap.Whose, gap.NextStep = result.ByTool, "Read the tool's log for an object that it cannot decode."
	}
}

func explainRejectedControl(gap *result.Result, fixture *timeline.Fixture) {
	for _, write := range fixture.ToolWrites() {
		switch {
		case write.Rejection == nil:
		case write.Target.Role == timeline.CustomResource && write.Step != nil && len(write.Step.Edits) > 0:
			gap.NextStep = "If the resource cannot be changed once it exists, set operations to [CREATE]."
			return
		case write.Request != nil && write.Request.Code == http.StatusUnprocessableEntity:
			gap.Whose = result.ByTool
			gap.NextStep = "The server finds the tool's write invalid even for a plain object. Mend the tool, or what the profile gives it."
			return
		case len(write.Calls) > 0 && write.Before != nil && fixture.Kind.Name == "Pod" && fixture.Family.Operation == plan.Update:
			gap.Message += "\nA Pod's spec cannot be updated. If the webhook is meant for new Pods only, set webhook.operations to [CREATE]."
			return
		}
	}
}

func (e *Explainer) actedOnAnotherControl(control *timeline.Fixture) bool {
	return slices.ContainsFunc(e.fixtures(), func(other *timeline.Fixture) bool {
		return other.IsControl() && other.Family == control.Family && other.Acted
	})
}

func (e *Explainer) fixtures() (all []*timeline.Fixture) {
	for _, recorded := range e.judge.Timelines() {
		all = append(all, recorded.Fixtures...)
	}
	return all
}

func (e *Explainer) lastRejectedRequest() *record.Request {
	for _, recorded := range e.judge.Timelines() {
		if rejected := recorded.LastRejected(); rejected != nil {
			return rejected
		}
	}
	return nil
}
