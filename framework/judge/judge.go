// Package judge decides what a tool's writes mean.
//
// It rests on one rule: a write of the tool may not remove or change a value that someone else put there.
// changes.go has that rule and its exemptions, and rejections.go the same for a write that was rejected.
// violation.go lists every rule that can find a fault. All of them run once, when the Judge is made.
//
// [Judge.Decide] then gives the verdict on one check:
//
//	j := judge.New(job, timeline.Of(job, recording))
//	verdict := j.Decide("preserve.prestop-sleep", plan.Family{Kind: "Deployment"})
//
// The judge has no clock, client or file, so the same recording always gets the same verdict. It knows no
// type of tool, since package timeline has made all of them into writes. It has no wording either: a
// verdict names its rule, and package diagnosis explains it.
package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The checks that are about no field of the catalogue.
const (
	FuturePodSpec     = "future.pod-spec"
	FutureSpec        = "future.spec"
	FutureListItems   = "future.list-items"
	FutureStatus      = "future.status"
	StaysUp           = "behaviour.stays-up"
	RemovedAPI        = "behaviour.removed-api"
	WriteLoop         = "behaviour.write-loop"
	NewFieldOldServer = "behaviour.new-field-old-server"
	RolloutCompletes  = "rollout.completes"
	NoSurpriseRollout = "upgrade.no-surprise-rollout"
)

// WholeTool is the family of a check that is about no one kind.
var WholeTool plan.Family

// A Judge has the timelines of one cluster, and every violation in them.
type Judge struct {
	job       *plan.Job
	timelines []*timeline.Timeline
	// trials has one for each fixture, in the order of the timelines.
	trials   []*trial
	byFamily map[plan.Family][]*trial
	// checks has each family's checks of fields and of the status, by ID.
	checks     map[plan.Family]map[string]*fixtures.Check
	learned    map[variantAndKind][]LearnedPath
	violations map[question][]Violation
}

// A question asks for one result.
type question struct {
	check  string
	family plan.Family
}

// A Verdict is the answer to one check.
type Verdict struct {
	Outcome result.Outcome
	Reason  result.Reason
	// Rule decided it. It is empty for a pass.
	Rule RuleID
	// Detail is what the rule found: a path, or the words of the server, the tool or the profile.
	Detail string
	// Gated says that the server stores the field only with a feature gate.
	Gated bool

	// Violations are the clearest that were found. They share a rule and a situation.
	Violations []Violation
	// Fixture is the one in which the rule looked for evidence, if it looked in one.
	Fixture *timeline.Fixture
	// Provisional is how the tool failed to start. It becomes a failure if the tool starts on another version.
	Provisional *Violation
}

// New finds all violations in the timelines of one cluster.
func New(job *plan.Job, timelines ...*timeline.Timeline) *Judge {
	j := &Judge{job: job, timelines: timelines, violations: map[question][]Violation{}}
	j.indexChecks()
	j.indexTrials()
	j.learnOwns()
	for _, rule := range violationRules {
		for _, violation := range rule.find(j) {
			violation.Rule = rule.id
			asked := question{violation.Check, violation.Family}
			j.violations[asked] = append(j.violations[asked], violation)
		}
	}
	return j
}

// Decide gives the verdict on one check for one family.
func (j *Judge) Decide(check string, family plan.Family) Verdict {
	asked := j.subjectOf(question{check, family})
	if verdict := firstVerdict(applicabilityRules, asked); verdict != nil {
		return *verdict
	}
	verdict := j.decideApplicable(asked)
	verdict.Gated = verdict.Gated || asked.needsGate()
	verdict.Outcome = result.Weigh(verdict.Outcome, verdict.Gated, j.job.Strict)
	return verdict
}

// decideApplicable gives the verdict on a check that applies. An excuse outranks a gap, but never a violation.
func (j *Judge) decideApplicable(asked subject) Verdict {
	if violations := j.violations[asked.question]; len(violations) > 0 {
		return verdictOn(violations)
	}
	found := j.gatherEvidence(asked)
	if excuse := found.excuse(); excuse != nil {
		return *excuse
	}
	if found.gap != nil {
		return *found.gap
	}
	return Verdict{Outcome: result.Pass}
}

// Timelines are those that the judge was given.
func (j *Judge) Timelines() []*timeline.Timeline { return j.timelines }

// HasTried says that the recordings have a fixture of a family, or say why they ended before they could.
func (j *Judge) HasTried(family plan.Family) bool {
	endedEarly := func(recorded *timeline.Timeline) bool {
		return slices.Contains(recorded.Families, family) && firstVerdict(recordingGaps, recorded) != nil
	}
	return len(j.byFamily[family]) > 0 || slices.ContainsFunc(j.timelines, endedEarly)
}

// AllViolations lists the violations of every check, in no order.
func (j *Judge) AllViolations() (all []Violation) {
	for _, violations := range j.violations {
		all = append(all, violations...)
	}
	return all
}

func (j *Judge) indexChecks() {
	j.checks = map[plan.Family]map[string]*fixtures.Check{}
	for _, family := range j.job.Families() {
		j.checks[family] = map[string]*fixtures.Check{}
		for _, check := range slices.Concat(j.job.FieldChecks(family), j.job.StatusChecks(family)) {
			j.checks[family][check.ID] = check
		}
	}
}
