package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A write loop is one that feeds itself, or that keeps starting pods. Neither is told by the clock.
// A periodic write that changes nothing is no loop, however long the run lasts.

const (
	// lastChanges is how many of a fixture's changes are looked at.
	lastChanges = 6
	// endlessRollouts is how many of those must start pods. A tool may write other things in between.
	endlessRollouts = 2
)

// endlessRollout finds a tool that was still starting new pods when the driver stopped waiting, or the recording was full.
func endlessRollout(t *trial) []Violation {
	var rollouts []*timeline.Write
	for _, write := range t.lastEndlessChanges() {
		if len(write.PodTemplateChanges()) > 0 {
			rollouts = append(rollouts, write)
		}
	}
	if len(rollouts) < endlessRollouts {
		return nil
	}
	last := rollouts[len(rollouts)-1]
	return t.loopViolations(last, last.PodTemplateChanges())
}

// selfFeedingWrites finds a tool that never left a fixture alone, and did so once its writes no longer took effect.
func selfFeedingWrites(t *trial) []Violation {
	writes := t.lastEndlessChanges()
	if !t.QuietWhenMuted || len(writes) == 0 {
		return nil
	}
	last := writes[len(writes)-1]
	return t.loopViolations(last, diff.Objects(last.Before, last.Stored, last.Target.Kind.ListKeys))
}

// lastEndlessChanges are the tool's last writes that changed something, if they never came to an end.
func (t *trial) lastEndlessChanges() []*timeline.Write {
	isFlooded := t.timeline.Aborted(record.Flooded)
	if t.NeverQuietAt == 0 && !isFlooded {
		return nil
	}
	changes := slices.DeleteFunc(t.ToolWrites(), func(write *timeline.Write) bool {
		isLater := t.NeverQuietAt > 0 && write.Position > t.NeverQuietAt
		return isLater || write.Request == nil || !write.ChangedObject()
	})
	// Every fixture is cut off by a flood, and only one with many changes has caused it.
	if t.NeverQuietAt == 0 && len(changes) <= 3*lastChanges {
		return nil
	}
	return changes[max(0, len(changes)-lastChanges):]
}

func (t *trial) loopViolations(write *timeline.Write, changes []diff.Change) (violations []Violation) {
	for _, change := range changes {
		violations = append(violations, Violation{
			Check: WriteLoop, Reason: result.Looping, Situation: result.Created,
			Fixture: t.Fixture, Write: write, Target: write.Target, Change: change,
		})
	}
	return violations
}
