package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// These rules are about what an object's owner does after creating it: edits must be accepted, must stay and
// must reach the children, and a deletion must finish.

// restoredValues finds a write that brings back, or leaves in, what the owner has removed.
// One that brings back a changed value breaks the central rule already.
func restoredValues(t *trial) (violations []Violation) {
	for _, write := range t.ToolWrites() {
		isFixture := write.Target.Role == timeline.TheFixture || write.Target.Role == timeline.CustomResource
		if !isFixture || write.Stored == nil || write.ChangedNothing() || write.Situation == result.Deleted {
			continue
		}
		expected := fieldpath.Finder{Object: write.Expected}
		before := fieldpath.Finder{Object: write.Target.View(write.Before)}
		after := fieldpath.Finder{Object: write.Target.View(write.Stored)}
		for _, edit := range t.Edits {
			isRemoved := edit.Removes != nil && edit.Began <= write.Position && expected.Get(edit.Path) == nil
			isBack := diff.Equal(after.Get(edit.Path), edit.From) && !diff.Equal(before.Get(edit.Path), edit.From)
			if isRemoved && isBack && t.MustFollow(edit, t.editedControl()) {
				violations = append(violations, t.staleViolations(edit, write.Target, write)...)
			}
		}
	}
	return violations
}

// editsMissingInChildren finds the edits that the driver waited for in vain.
func editsMissingInChildren(t *trial) (violations []Violation) {
	for i, phase := range t.Phases {
		if !phase.Overdue {
			continue
		}
		for _, stale := range t.StaleValues(i, t.editedControl()) {
			violations = append(violations, t.staleViolations(stale.Edit, stale.Child, nil)...)
		}
	}
	// An old field is edited only to make the tool notice a change.
	return slices.DeleteFunc(violations, func(v Violation) bool { return v.Check == t.plainCheck() })
}

// editedControl is the plain fixture that shows how the tool follows edits. The family's last control may have had none.
func (t *trial) editedControl() *timeline.Fixture {
	wasEdited := func(phase timeline.Phase) bool { return phase.Situation == result.Edited }
	for _, other := range t.judge.byFamily[t.Family] {
		if other.timeline == t.timeline && other.IsControl() && slices.ContainsFunc(other.Phases, wasEdited) {
			return other.Fixture
		}
	}
	return t.control.Fixture
}

func (t *trial) staleViolations(edit timeline.Edit, target *timeline.Target, write *timeline.Write) (violations []Violation) {
	for _, check := range t.checksAt(edit.Path) {
		violation := t.violation(check)
		violation.Reason, violation.Situation = result.Changed, result.Edited
		violation.Target, violation.Write = target, write
		violation.Change = diff.Change{Type: diff.Changed, Path: edit.Path, Before: edit.To, After: edit.From}
		if edit.Removes != nil {
			violation.Change.Type = diff.Added
		}
		if write == nil {
			violation.clarity = inferred
		}
		violations = append(violations, violation)
	}
	return violations
}

// deniedEdits finds a webhook that stops the owner's write to an object with new fields, and lets the same through for old ones.
// No one field can be blamed, so this fails the plain check.
func deniedEdits(t *trial) (violations []Violation) {
	if t.IsPlain() || t.OwnContainer != "" || t.judge.wasRejectedAtCreation(t.Family) {
		return nil
	}
	writes := t.ToolWrites()
	for _, write := range writes {
		if !isStoppedByWebhook(write) || t.MustAct(write.Phase) {
			continue
		}
		r := rejection{write.Rejection, t, write, writes}
		isSkew := complaint.IsAboutUnknownField(r.Message) || t.judge.acceptsForOldFields(t.Family, write.Situation)
		if isSkew && len(r.lackedFields()) == 0 {
			violation := r.violation(t.plainCheck(), inferred)
			violation.Gated = t.isGated()
			violations = append(violations, violation)
		}
	}
	return violations
}

func isStoppedByWebhook(write *timeline.Write) bool {
	return write.Rejection != nil && write.Request == nil && len(write.Calls) > 0
}

// wasRejectedAtCreation says that some fixture of a family was, in which case the fault has been traced to its field.
func (j *Judge) wasRejectedAtCreation(family plan.Family) bool {
	return slices.ContainsFunc(j.byFamily[family], func(t *trial) bool {
		open := t.openRejection()
		if t.Optional || t.Planted || open == nil || len(t.SplitInto) > 0 {
			return false
		}
		return !isPolicy(rejection{open.Rejection, t, open, nil})
	})
}

// acceptsForOldFields says that fixtures with only old fields went through a situation, and that none was stopped.
func (j *Judge) acceptsForOldFields(family plan.Family, situation result.Situation) (accepts bool) {
	for _, t := range j.byFamily[family] {
		if !t.IsPlain() {
			continue
		}
		isStoppedHere := func(write *timeline.Write) bool { return write.Situation == situation && isStoppedByWebhook(write) }
		if slices.ContainsFunc(t.Writes, isStoppedHere) {
			return false
		}
		wentThrough := func(phase timeline.Phase) bool { return phase.Situation == situation && phase.Staged }
		accepts = accepts || slices.ContainsFunc(t.Phases[1:], wentThrough)
	}
	return accepts
}

// stuckFinalizer finds an object with new fields that the tool never lets go, although it does so for a plain one.
func stuckFinalizer(t *trial) []Violation {
	isStuck := t.Deletion != nil && t.Deletion.Held && t.Phases[t.Deletion.Phase].Overdue
	if !isStuck || t.IsPlain() || t.judge.wasRejectedAtCreation(t.Family) {
		return nil
	}
	if len(rejectedWrites(t)) > 0 || !slices.ContainsFunc(t.judge.byFamily[t.Family], wasReleased) {
		return nil // a rejected write names the very fields
	}
	violation := t.violation(t.plainCheck())
	violation.Reason, violation.Situation = result.Blocked, result.Deleted
	violation.Gated, violation.clarity = t.isGated(), inferred
	return []Violation{violation}
}

// wasReleased says that a plain fixture was deleted, and went once the tool had written to it again.
func wasReleased(t *trial) bool {
	wroteWhileDeleting := func(write *timeline.Write) bool {
		isAccepted := write.Request != nil && write.Request.Succeeded()
		return isAccepted && write.Situation == result.Deleted && !write.Target.IsMadeFromFixture()
	}
	return t.IsPlain() && t.Deletion != nil && !t.Deletion.Held && slices.ContainsFunc(t.Writes, wroteWhileDeleting)
}
