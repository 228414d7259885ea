package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// These rules are about a tool that cannot read an object. It writes nothing then, so there is no write to judge.

// fieldsCalledUnknown finds a field that the tool calls unknown, in a fixture that it then does not handle.
// Its words alone prove nothing, since many tools warn and carry on.
func fieldsCalledUnknown(t *trial) (violations []Violation) {
	if t.Baseline == nil || t.IsPlain() || t.wasRead() || t.mayBeIgnored() {
		return nil
	}
	for _, complaint := range t.timeline.Complaints {
		for i := range t.Parts {
			part := &t.Parts[i]
			field := t.NewFieldNamed(part, complaint.Field)
			if field == nil || t.Profile.Declines(field) || t.judge.wasReadElsewhere(part.Check, t.Family) {
				continue
			}
			violation := t.cannotRead(part.Check, field)
			violation.Detail = complaint.Line
			violations = append(violations, violation)
		}
	}
	return violations
}

func (t *trial) cannotRead(check string, field fieldpath.Path) Violation {
	violation := t.violation(check)
	violation.Reason, violation.clarity = result.Blocked, inferred
	violation.Change = diff.Change{Path: field}
	if t.timeline.Crash() != nil {
		violation.Reason = result.Crashed
	}
	return violation
}

// wasRead says that the tool got somewhere with the fixture, and lived.
func (t *trial) wasRead() bool {
	return (t.Acted || t.toolWrote()) && (t.Settled || t.timeline.Crash() == nil)
}

// mayBeIgnored says that a tool which works could have left the fixture alone, whatever fields it has.
func (t *trial) mayBeIgnored() bool {
	if !t.control.wasRead() {
		return false
	}
	return t.Optional || t.WithStatus && !t.judge.actsOnAStatus(t.Family)
}

func (j *Judge) wasReadElsewhere(check string, family plan.Family) bool {
	return slices.ContainsFunc(j.byFamily[family], func(t *trial) bool { return t.partFor(check) != nil && t.wasRead() })
}

// actsOnAStatus says that the tool did its job on an object whose status has only old fields.
func (j *Judge) actsOnAStatus(family plan.Family) bool {
	return slices.ContainsFunc(j.byFamily[family], func(t *trial) bool {
		return t.WithStatus && (t.IsPlain() || t.Kind.Sampled) && t.Acted
	})
}

// fixturesThatStopTheTool reads the driver's search. If the tool works on plain fixtures, and stops working
// while the fixture of one check is there and no other, that check fails, whatever the log says.
func fixturesThatStopTheTool(j *Judge) (violations []Violation) {
	for _, t := range j.fieldTrials() {
		check := t.soleCheck()
		if !t.timeline.Auxiliary || t.IsControl() || t.Baseline == nil || check == nil {
			continue
		}
		if !t.isAlone() || !t.control.stoppedWorking() || t.Profile.DeclinesAny(t.Parts[0].Values) {
			continue
		}
		var field fieldpath.Path
		if fields := t.Parts[0].Fields; len(fields) > 0 {
			field = fields[0]
		}
		violation := t.cannotRead(check.ID, field)
		violation.Detail = t.timeline.ToolLog
		violations = append(violations, violation)
	}
	return violations
}

// isAlone says that the recording has no other fixtures but controls.
func (t *trial) isAlone() bool {
	return !slices.ContainsFunc(t.timeline.Fixtures, func(other *timeline.Fixture) bool { return other != t.Fixture && !other.IsControl() })
}

// stoppedWorking says that the tool is down, or left this plain fixture alone for a whole timeout, though it has handled others.
func (t *trial) stoppedWorking() bool {
	isDown := t.timeline.Crash() != nil || t.timeline.Aborted(record.NotStarted)
	isIgnored := t.IsControl() && !t.Acted && t.Phases[0].Overdue
	return (isDown || isIgnored) && t.judge.handledPlainFixture(t.Family)
}

func (j *Judge) handledPlainFixture(family plan.Family) bool {
	return slices.ContainsFunc(j.byFamily[family], func(t *trial) bool { return t.IsControl() && !t.Planted && t.Acted })
}
