package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// surpriseRollouts finds a new build that changes a pod template which the old build had finished with.
func surpriseRollouts(t *trial) (violations []Violation) {
	if t.judge.job.Predecessor == nil || t.Process > 0 || len(t.timeline.Processes) < 2 {
		return nil
	}
	takeover := t.timeline.Processes[1].StartedAt
	if !t.wasFinishedBefore(takeover) {
		return nil // the new build may finish a job that the old one skipped or was refused
	}
	for _, write := range t.ToolWrites() {
		isListed := write.Target.Role == timeline.TheFixture || write.Target.Role == timeline.Child
		if !isListed || write.Position < takeover || write.Request == nil {
			continue
		}
		for _, change := range write.PodTemplateChanges() {
			violation := t.violation(NoSurpriseRollout)
			violation.Reason, violation.Situation, violation.Gated = result.RolledOut, result.Created, t.isGated()
			violation.Write, violation.Target, violation.Change = write, write.Target, change
			if !t.IsPlain() {
				violation.clarity = inferred
			}
			violations = append(violations, violation)
		}
	}
	return violations
}

func (t *trial) wasFinishedBefore(position int) bool {
	earlier := slices.DeleteFunc(t.ToolWrites(), func(write *timeline.Write) bool { return write.Position >= position })
	isRejected := func(write *timeline.Write) bool { return write == t.openRejection() }
	wrote := slices.ContainsFunc(earlier, (*timeline.Write).ChangedObject)
	return t.Acted && t.Settled && wrote && !slices.ContainsFunc(earlier, isRejected)
}
