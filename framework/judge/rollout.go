package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// rollout.completes has a recording of its own, with a control and one fixture for each family.
// A rollout that is only slow is no violation, since that would go by the clock.

// inEachRollout counts what a rule finds against rollout.completes, if the control did roll out.
func inEachRollout(find func(*trial) []Violation) func(*Judge) []Violation {
	return inEachTrial(func(t *trial) (violations []Violation) {
		if t.IsPlain() || !t.control.rolloutEnded(record.RolledOut) {
			return nil
		}
		for _, violation := range find(t) {
			violation.Check = RolloutCompletes
			violations = append(violations, violation)
		}
		return violations
	})
}

func (t *trial) rolloutEnded(state record.FixtureState) bool {
	return t.Rollout != nil && t.Rollout.State == state
}

// refusedPods finds a workload that the server accepted, and whose Pods it does not. It names what the tool took out.
func refusedPods(t *trial) []Violation {
	if !t.rolloutEnded(record.PodRefused) {
		return nil
	}
	violations := t.ofCheckedFields(damagedValues(t))
	if len(violations) == 0 {
		violations = []Violation{t.violation(RolloutCompletes)}
	}
	for i := range violations {
		violations[i].Reason, violations[i].Detail, violations[i].clarity = result.Rejected, t.Rollout.Detail, isolated
	}
	return violations
}

// rejectedBeforeRollout finds a write that was rejected, so that there was nothing to roll out.
func rejectedBeforeRollout(t *trial) []Violation {
	write := t.openRejection()
	if write == nil {
		return nil
	}
	r := rejection{write.Rejection, t, write, t.ToolWrites()}
	if isExempt(blamelessRejections, r) {
		return nil
	}
	if lacked := t.ofCheckedFields(r.lackedFields()); len(lacked) > 0 {
		return lacked
	}
	return []Violation{r.violation(RolloutCompletes, inferred)}
}

// damagedBeforeRollout finds a write of the tool's that took the hook or a probe out.
func damagedBeforeRollout(t *trial) []Violation { return t.ofCheckedFields(damagedValues(t)) }

// podsWithoutFields compares each new Pod with the fixture, so that a loss counts even if no write shows it.
func podsWithoutFields(t *trial) (violations []Violation) {
	for _, write := range t.Writes {
		isNewPod := write.Actor == timeline.Cluster && write.Before == nil && write.Target.Kind.IsPod()
		// The tool may leave things out of a copy on purpose. Its write of the copy shows whether it did.
		if !isNewPod || write.Target.Role != timeline.Controlled || write.Target.Source.Role == timeline.Copy {
			continue
		}
		for _, violation := range t.ofCheckedFields(t.damageBy(write)) {
			isAllowed := len(t.byOthers().allowed.Overlapping(violation.Change.Path)) > 0
			_, wasLostInStep := t.byOthers().lostInExecStep[violation.Check]
			if violation.Change.Type == diff.Removed && !isAllowed && !wasLostInStep {
				violation.clarity = inferred
				violations = append(violations, violation)
			}
		}
	}
	return violations
}

// ofCheckedFields leaves out what happens to the plain fixture's values too. That is a matter for preserve.plain.
func (t *trial) ofCheckedFields(violations []Violation) []Violation {
	return slices.DeleteFunc(violations, func(violation Violation) bool { return violation.Check == t.plainCheck() })
}

// checksOfFields are those whose fields a pass vouches for. A rollout has no fields of its own.
func (e evidence) checksOfFields() (checks []string) {
	if !e.isIn(result.RolloutSuite) {
		return []string{e.check}
	}
	for _, part := range e.trial.Parts {
		checks = append(checks, part.Check)
	}
	return checks
}

// rolloutStalled is a gap, in the control or in the fixture.
func rolloutStalled(e evidence) (string, bool) {
	for _, t := range []*trial{e.trial.control, e.trial} {
		switch {
		case !e.isIn(result.RolloutSuite) || t.rolloutEnded(record.RolledOut):
		case t.Rollout == nil:
			return "it was not watched to its end", true
		default:
			return t.Rollout.Detail, true
		}
	}
	return "", false
}

// makesNoPods excuses a tool that deletes or scales down even the plain fixture.
func makesNoPods(e evidence) (string, bool) {
	return "", e.isIn(result.RolloutSuite) && !e.trial.control.Rollout.HadPods
}

// hasNeitherField says that the profile declines, overwrites or does not take both the hook and the probes.
func hasNeitherField(e evidence) (string, bool) {
	return "", e.isIn(result.RolloutSuite) && e.trial.IsPlain()
}

// lacksPods is a gap: the plain fixture ended up with Pods, and this one did not.
func lacksPods(e evidence) (string, bool) {
	return "", e.isIn(result.RolloutSuite) && e.trial.control.Rollout.HadPods && !e.trial.Rollout.HadPods
}
