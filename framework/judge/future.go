package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The server never sees a planted field. So these rules look at what each write asked for, not at what was stored.

// lostPlantedFields finds the accepted writes that lack a planted field which the tool was shown.
func lostPlantedFields(t *trial) (violations []Violation) {
	if !t.ShownPlanted {
		return nil
	}
	planted := t.plantedPaths()
	for _, write := range t.ToolWrites() {
		isListed := write.Target.Role != timeline.Copy && write.Target.Role != timeline.Other
		if !isListed || write.Stored == nil || write.Requested() == nil {
			continue
		}
		for _, path := range plantedPathsLostBy(write, planted) {
			violation := t.violation(t.futureCheckOf(path))
			violation.Reason, violation.Warning, violation.Situation = result.Lost, true, result.Created
			violation.Write, violation.Target = write, write.Target
			violation.Change = diff.Change{Type: diff.Removed, Path: path, Before: plant.Value}
			violations = append(violations, violation)
		}
	}
	return violations
}

var plantedInStatus = fieldpath.Fields("status", plant.Name)

func plantedPathsLostBy(write *timeline.Write, planted []fieldpath.Path) (lost []fieldpath.Path) {
	if write.Subresource() == "status" {
		// An operator alone defines the status of its own resource.
		wasPlanted := write.Before["status"] != nil && write.Target.Role != timeline.CustomResource
		if wasPlanted && fieldpath.Get(write.Requested(), plantedInStatus) == nil {
			return []fieldpath.Path{plantedInStatus}
		}
	}
	if write.Subresource() != "" {
		return nil // it cannot take a field out of the spec
	}
	requested := fieldpath.Finder{Object: write.Target.View(write.Requested())}
	for _, path := range planted {
		isTaken := write.Target.Role == timeline.TheFixture || write.Target.Takes(path)
		// An item that the tool removed whole is a matter for the preserve suite.
		if isTaken && requested.Get(path) == nil && requested.Get(path.Parent()) != nil {
			lost = append(lost, path)
		}
	}
	return lost
}

// plantedPaths lists where the tool saw the field in the fixture's spec, at the fixture's paths.
func (t *trial) plantedPaths() (paths []fieldpath.Path) {
	shown := timeline.WithPlanted(t.Manifest)
	for _, write := range t.Writes {
		if write.Target.Role == timeline.CustomResource && write.Stored != nil {
			shown = write.Target.View(timeline.WithPlanted(write.Stored))
			break
		}
	}
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: shown}, t.Kind.ListKeys) {
		if len(leaf.Path) > 0 && leaf.Path.Last().Name == plant.Name && !fixtures.InStatus(leaf.Path) {
			paths = append(paths, leaf.Path)
		}
	}
	return paths
}

func (t *trial) futureCheckOf(planted fieldpath.Path) string {
	switch {
	case fixtures.InStatus(planted):
		return FutureStatus
	case enclosingItem(planted) != nil:
		return FutureListItems
	case t.Kind.HasPod:
		return FuturePodSpec
	}
	return FutureSpec
}

// refusedPlantedField finds a tool that will not work on an object with an unknown field.
func refusedPlantedField(t *trial) (violations []Violation) {
	refusal, isRefused := t.refusalOfPlanted()
	if !isRefused {
		return nil
	}
	for _, check := range []string{FuturePodSpec, FutureSpec, FutureListItems, FutureStatus} {
		violation := t.violation(check)
		violation.Reason, violation.Detail, violation.Write = refusal.Reason, refusal.Detail, refusal.Write
		violation.Warning, violation.Situation, violation.clarity = true, result.Created, isolated
		violations = append(violations, violation)
	}
	return violations
}

func (t *trial) refusalOfPlanted() (refusal Violation, isRefused bool) {
	// If the tool works on the plain fixture, the planted field is the cause, whether the tool names it or not.
	worksOnPlain := t.judge.handledPlainFixture(t.Family)
	if write := t.openRejection(); write != nil {
		rejection := write.Rejection
		isToolsNo := rejection.Reason == result.Blocked && !rejection.ByClusterRule
		if strings.Contains(rejection.Message, plant.Name) || worksOnPlain && isToolsNo {
			return Violation{Reason: rejection.Reason, Detail: rejection.Message, Write: write}, true
		}
	}
	if crash := t.crash(); crash != nil {
		crashedOnIt := !t.Acted && t.judge.staysUpWithoutPlanted()
		isRefused := crashedOnIt || strings.Contains(crash.Log, plant.Name)
		return Violation{Reason: result.Crashed, Detail: crash.Cause + "\n" + crash.Log}, isRefused
	}
	if t.Acted || t.Failure() != nil {
		return refusal, false
	}
	for _, complaint := range t.timeline.Complaints {
		if complaint.Field == plant.Name {
			return Violation{Reason: result.Blocked, Detail: complaint.Line}, true
		}
	}
	stoppedMeanwhile := slices.ContainsFunc(t.judge.byFamily[t.Family], func(other *trial) bool {
		isSameProcess := other.timeline == t.timeline && other.Process == t.Process
		return isSameProcess && !other.Planted && other.stoppedWorking()
	})
	return Violation{Reason: result.Blocked, Detail: t.timeline.ToolLog}, stoppedMeanwhile
}

// crash is that of the process that met the fixture, or nil.
func (t *trial) crash() *record.Tool {
	if t.Process >= len(t.timeline.Processes) {
		return nil
	}
	return t.timeline.Processes[t.Process].Crash
}

func (j *Judge) staysUpWithoutPlanted() bool {
	return slices.ContainsFunc(j.timelines, func(recorded *timeline.Timeline) bool {
		return slices.ContainsFunc(recorded.Processes, func(process timeline.Process) bool {
			return !process.Planted && process.Crash == nil
		})
	})
}
