package judge

import (
	"cmp"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A Violation is one fault of the tool, counted against one check.
type Violation struct {
	Rule   RuleID
	Check  string
	Family plan.Family
	Reason result.Reason
	// Warning says that it fails the check only under --strict.
	Warning bool
	// Gated says that it takes a field behind a feature gate, although the check itself may not.
	Gated     bool
	Situation result.Situation

	// The rest is for the diagnosis. Each is set if the rule has it.
	Fixture *timeline.Fixture
	Write   *timeline.Write
	Target  *timeline.Target
	// Request is one that is no write.
	Request *record.Request
	Change  diff.Change
	// Detail is in the words of the server or the tool.
	Detail string

	// clarity decides only which of a check's violations are reported.
	clarity clarity
}

// Path is the field that the violation is about, or the API for one that is about no object. It may be empty.
func (v Violation) Path() string {
	if v.Request != nil {
		return v.Request.Resource.GroupVersion().String() + "/" + v.Request.Resource.Resource
	}
	return v.Change.Path.String()
}

// The rules that find violations.
const (
	ValueDamaged        RuleID = "value-damaged"
	WriteRejected       RuleID = "write-rejected"
	StaleValue          RuleID = "stale-value"
	EditDenied          RuleID = "edit-denied"
	FinalizerStuck      RuleID = "finalizer-stuck"
	ActedUnasked        RuleID = "acted-unasked"
	DeletedUnasked      RuleID = "deleted-unasked"
	StreamRejected      RuleID = "stream-rejected"
	ExpectationUnmet    RuleID = "expectation-unmet"
	CannotDecode        RuleID = "cannot-decode"
	StopsTheTool        RuleID = "stops-the-tool"
	PlantedFieldLost    RuleID = "planted-field-lost"
	PlantedFieldRefused RuleID = "planted-field-refused"
	ToolExited          RuleID = "tool-exited"
	UsesRemovedAPI      RuleID = "uses-removed-api"
	EndlessRollout      RuleID = "endless-rollout"
	FeedsItself         RuleID = "feeds-itself"
	FieldTooNew         RuleID = "field-too-new"
	PodRefused          RuleID = "pod-refused"
	PodLacksField       RuleID = "pod-lacks-field"
	SurpriseRollout     RuleID = "surprise-rollout"
)

// violationRules all run, and none depends on another.
var violationRules = []struct {
	id   RuleID
	find func(*Judge) []Violation
}{
	// The preserve suite.
	{ValueDamaged, inEachTrial(damagedValues)},
	{ValueDamaged, damagedUnrelatedObjects},
	{WriteRejected, inEachTrial(rejectedWrites)},
	{WriteRejected, rejectedUnrelatedWrites},
	{StaleValue, inEachTrial(restoredValues)},
	{StaleValue, inEachTrial(editsMissingInChildren)},
	{EditDenied, inEachTrial(deniedEdits)},
	{FinalizerStuck, inEachTrial(stuckFinalizer)},
	{ActedUnasked, inEachTrial(unaskedChanges)},
	{DeletedUnasked, inEachTrial(unaskedDeletion)},
	{StreamRejected, inEachTrial(rejectedStream)},
	{ExpectationUnmet, inEachTrial(unmetExpectations)},
	{CannotDecode, inEachTrial(fieldsCalledUnknown)},
	{StopsTheTool, fixturesThatStopTheTool},
	// The future suite.
	{PlantedFieldLost, inEachPlantedTrial(lostPlantedFields)},
	{PlantedFieldRefused, inEachPlantedTrial(refusedPlantedField)},
	// The behaviour suite.
	{ToolExited, inEachMainTimeline(exits)},
	{UsesRemovedAPI, inEachMainTimeline(removedAPIs)},
	{EndlessRollout, inEachTrial(endlessRollout)},
	{FeedsItself, inEachTrial(selfFeedingWrites)},
	{FieldTooNew, inEachTrial(fieldsTooNew)},
	// The rollout suite.
	{PodRefused, inEachRollout(refusedPods)},
	{WriteRejected, inEachRollout(rejectedBeforeRollout)},
	{ValueDamaged, inEachRollout(damagedBeforeRollout)},
	{PodLacksField, inEachRollout(podsWithoutFields)},
	// The upgrade suite.
	{SurpriseRollout, inEachTrial(surpriseRollouts)},
}

func inEachTrial(find func(*trial) []Violation) func(*Judge) []Violation {
	return func(j *Judge) (all []Violation) {
		for _, t := range j.fieldTrials() {
			all = append(all, find(t)...)
		}
		return all
	}
}

func inEachPlantedTrial(find func(*trial) []Violation) func(*Judge) []Violation {
	return func(j *Judge) (all []Violation) {
		for _, t := range j.trials {
			if t.Planted && isTrusted(t.timeline) {
				all = append(all, find(t)...)
			}
		}
		return all
	}
}

func inEachMainTimeline(find func(*Judge, *timeline.Timeline) []Violation) func(*Judge) []Violation {
	return func(j *Judge) (all []Violation) {
		for _, recorded := range j.timelines {
			if !recorded.Auxiliary && isTrusted(recorded) {
				all = append(all, find(j, recorded)...)
			}
		}
		return all
	}
}

// clarity is how well a violation shows its fault.
type clarity int

// From best to worst.
const (
	// atTheSource is a loss in a custom resource. What a child then lacks only follows from it.
	atTheSource clarity = iota - 2
	// isolated is the rejection of a fixture that has only this check.
	isolated
	// The zero value is damage that the server accepted.
	_
	// inferred is worked out from a rejected batch, from a log, or from something that did not happen.
	inferred
)

// verdictOn reports the gravest and clearest of a check's violations, from the first situation that has such.
func verdictOn(violations []Violation) Verdict {
	best := slices.MinFunc(violations, compareViolations)
	verdict := Verdict{Outcome: result.Fail, Rule: best.Rule, Gated: best.Gated, Fixture: best.Fixture}
	if best.Warning {
		verdict.Outcome = result.Warn
	}
	alike := slices.DeleteFunc(slices.Clone(violations), func(v Violation) bool {
		return v.Rule != best.Rule || compareViolations(v, best) != 0
	})
	verdict.Violations = oncePerPath(alike)
	verdict.Reason, verdict.Detail = best.Reason, best.Detail
	if slices.ContainsFunc(verdict.Violations, func(v Violation) bool { return v.Reason == result.Lost }) {
		verdict.Reason = result.Lost // a loss matters more than a change beside it
	}
	return verdict
}

// oncePerPath leaves out a violation whose path another has too, or lies beneath.
func oncePerPath(violations []Violation) (distinct []Violation) {
	var depths fieldpath.Tree[int]
	for _, violation := range violations {
		if path := violation.Change.Path; len(path) > 0 {
			depths.Add(path, len(path))
		}
	}
	isListed := map[string]bool{}
	for _, violation := range violations {
		isBeneathAnother := len(depths.Above(violation.Change.Path.Parent())) > 0
		if path := violation.Path(); !isListed[path] && !isBeneathAnother {
			isListed[path] = true
			distinct = append(distinct, violation)
		}
	}
	return distinct
}

func compareViolations(a, b Violation) int {
	situations := result.Situations()
	return cmp.Or(
		falseFirst(a.Warning, b.Warning),
		falseFirst(a.Gated, b.Gated),
		cmp.Compare(a.clarity, b.clarity),
		cmp.Compare(slices.Index(situations, a.Situation), slices.Index(situations, b.Situation)),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
