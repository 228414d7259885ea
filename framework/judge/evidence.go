package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A check without violations has not passed yet.
// A pass needs proof that the server stored the field, and that the tool did its job.

// evidence is what there is for a pass of one check.
type evidence struct {
	subject
	// trial is the fixture that has the check or, if none was made, the family's control. It may be nil.
	trial *trial
	// gap says what is missing. It is nil if there is enough for a pass.
	gap *Verdict
}

// gatherEvidence looks for the proof that a pass needs.
func (j *Judge) gatherEvidence(s subject) evidence {
	if s.isIn(result.BehaviourSuite) {
		return evidence{subject: s, gap: s.gapInWholeTool()}
	}
	candidates := s.candidates()
	if len(candidates) == 0 {
		return s.withoutFixture()
	}
	if s.isIn(result.RolloutSuite) {
		return s.evidenceIn(candidates[len(candidates)-1]) // the others are controls
	}
	if s.isIn(result.UpgradeSuite) {
		// A new build is judged on the old build's fixture, and must have done its job on one of its own too.
		return s.provenByAll(candidates)
	}
	return s.provenByAny(candidates)
}

// provenByAny stops at the first fixture without a gap. If all have one, the last says why.
func (s subject) provenByAny(candidates []*trial) (found evidence) {
	for _, t := range candidates {
		if found = s.evidenceIn(t); found.gap == nil {
			break
		}
	}
	return found
}

// provenByAll stops at the first fixture with a gap.
func (s subject) provenByAll(candidates []*trial) (found evidence) {
	for _, t := range candidates {
		if found = s.evidenceIn(t); found.gap != nil {
			break
		}
	}
	return found
}

func (s subject) evidenceIn(t *trial) evidence {
	found := evidence{subject: s, trial: t}
	found.gap = found.findGap()
	return found
}

// candidates are the fixtures on which the tool had to act for this check, in the order in which they were made.
func (s subject) candidates() []*trial {
	isFuture := s.isIn(result.FutureSuite)
	return slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool {
		if t.Optional || t.Planted != isFuture || len(t.SplitInto) > 0 {
			return true
		}
		if s.isIn(result.PreserveSuite) {
			// That the tool handled an earlier plain fixture says nothing of what it did later.
			return t.partFor(s.check) == nil || t.isSuperseded
		}
		return !t.IsControl() && !s.isIn(result.RolloutSuite)
	})
}

// withoutFixture explains why a check got no fixture. Mostly the tool got no further than the plain one.
func (s subject) withoutFixture() evidence {
	found := evidence{subject: s}
	for _, t := range s.trials {
		if t.IsControl() && !t.Planted {
			found.trial = t
		}
	}
	var last *timeline.Timeline
	for _, recorded := range s.timelines {
		if last == nil || !recorded.Auxiliary || recorded.Aborted(record.Interrupted, record.Broken) {
			last = recorded
		}
	}
	if last == nil {
		last = &timeline.Timeline{}
	}
	if found.gap = s.gapInRecording(last); found.gap == nil && found.trial != nil {
		found.gap = found.trial.gap()
	}
	if found.gap == nil {
		found.gap = firstVerdict(missingFixtureGaps, s)
	}
	return found
}

// findGap goes from the widest cause to the narrowest: the recording, the control, the fixture, the check.
func (e evidence) findGap() *Verdict {
	t := e.trial
	if gap := e.gapInRecording(t.timeline); gap != nil {
		return gap
	}
	// One sample does not vouch for another, and a webhook may be for the status alone.
	standsAlone := t.Acted && (t.Kind.Sampled || t.WithStatus)
	if gap := t.control.gap(); gap != nil && !standsAlone {
		return gap
	}
	if gap := t.gap(); gap != nil {
		return gap
	}
	gap := firstVerdict(checkGaps, e)
	if gap != nil {
		gap.Fixture = t.Fixture
	}
	return gap
}

// gap says why the tool's job on this fixture is not proven, or is nil.
func (t *trial) gap() *Verdict {
	gap := firstVerdict(fixtureGaps, t)
	if gap != nil {
		gap.Fixture = t.Fixture
	}
	return gap
}

// gapInWholeTool asks of each variant's process that the tool did its job. An idle tool does nothing wrong.
func (s subject) gapInWholeTool() *Verdict {
	if len(s.timelines) == 0 {
		return firstVerdict(missingFixtureGaps, s)
	}
	for i, recorded := range s.timelines {
		isRepeat := func(later *timeline.Timeline) bool {
			return !later.Auxiliary && slices.Equal(later.Families, recorded.Families)
		}
		if recorded.Auxiliary || slices.ContainsFunc(s.timelines[i+1:], isRepeat) {
			continue
		}
		if gap := s.gapInRecording(recorded); gap != nil {
			return gap
		}
		if gap := firstVerdict(idleGaps, recorded); gap != nil {
			return gap
		}
	}
	return nil
}

// gapInRecording also says how a tool failed to start, for AcrossVersions.
func (s subject) gapInRecording(recorded *timeline.Timeline) *Verdict {
	gap := firstVerdict(recordingGaps, recorded)
	answersForStart := s.check == StaysUp || s.check == fixtures.Plain().ID && !s.family.OptedOut
	if gap == nil || !answersForStart {
		return gap
	}
	switch gap.Rule {
	case SetupRejected:
		gap.Provisional = &Violation{Rule: SetupRejected, Reason: result.Rejected, Detail: gap.Detail}
	case ExitedAtStart:
		gap.Provisional = &Violation{Rule: ToolExited, Reason: result.Crashed, Detail: gap.Detail}
	}
	return gap
}

// The ways in which a tool does not start.
const (
	SetupRejected RuleID = "setup-rejected"
	ExitedAtStart RuleID = "exited-at-start"
)

// recordingGaps leave nothing in a recording to go by.
var recordingGaps = []rule[*timeline.Timeline]{
	inconclusive("interrupted", result.Interrupted, abortedBy(record.Interrupted)),
	inconclusive("broken", result.Harness, abortedBy(record.Broken)),
	inconclusive("flooded", result.Harness, abortedBy(record.Flooded)),
	inconclusive(SetupRejected, result.NeverActed, abortedBy(record.SetupRefused)),
	inconclusive(ExitedAtStart, result.NeverActed, exitedAtStart),
	inconclusive("not-started", result.NeverActed, abortedBy(record.NotStarted)),
}

func abortedBy(state record.ToolState) func(*timeline.Timeline) (string, bool) {
	return func(recorded *timeline.Timeline) (string, bool) {
		if !recorded.Aborted(state) {
			return "", false
		}
		return recorded.Abort.Cause, true
	}
}

func exitedAtStart(recorded *timeline.Timeline) (string, bool) {
	crash := recorded.Crash()
	if crash == nil || recorded.ToolActed() {
		return "", false
	}
	return crash.Cause + "\n" + crash.Log, true
}

var idleGaps = []rule[*timeline.Timeline]{
	inconclusive("idle", result.NeverActed, func(recorded *timeline.Timeline) (string, bool) { return "", !recorded.ToolActed() }),
}

var missingFixtureGaps = []rule[subject]{
	inconclusive("crd-missing", result.NotStored, func(s subject) (string, bool) {
		return s.kindAndVersion(), s.wasSkipped(record.KindNotServed)
	}),
	inconclusive("stopped-earlier", result.NeverActed, func(s subject) (string, bool) {
		return "", slices.ContainsFunc(s.trials, (*trial).stoppedWorking)
	}),
	inconclusive("not-recorded", result.Missing, func(subject) (string, bool) { return "", true }),
}
