package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
)

// Propagation is how far the owner's edits of one phase have reached one sort of child.
type Propagation struct {
	// Child is the most up-to-date of its sort, since a tool may make a new one for each change. It may be nil.
	Child *Target
	// Arrived says that a child shows one of the new values.
	Arrived bool
	// Stale are the edits of which Child still has the old value.
	Stale []Edit
}

// Propagation looks at the children as they were at the end of a phase.
func (f *Fixture) Propagation(phase int, rule *ChildRule) (best Propagation) {
	var fewestLagging int
	for _, child := range slices.Backward(f.Children) {
		stored := f.Latest(child, phase)
		if child.ChildRule != rule || stored == nil {
			continue
		}
		values := fieldpath.Finder{Object: child.View(stored)}
		var stale []Edit
		lagging := 0
		for _, edit := range f.Edits {
			if edit.Phase != phase || !child.Takes(edit.Path) {
				continue
			}
			value := values.Get(edit.Path)
			if edit.Removes == nil && diff.Equal(value, edit.To) {
				best.Arrived = true
			} else if !edit.Adds && diff.Equal(value, edit.From) {
				stale = append(stale, edit)
				lagging++
			} else if f.hadEarlier(edit, value) {
				lagging++
			}
		}
		if best.Child == nil || lagging < fewestLagging {
			best.Child, best.Stale, fewestLagging = child, stale, lagging
		}
	}
	return best
}

// hadEarlier says that an edited field had a value before some earlier edit. A child that was left behind then still has it.
func (f *Fixture) hadEarlier(edit Edit, value any) bool {
	return value != nil && slices.ContainsFunc(f.Edits, func(earlier Edit) bool {
		return earlier.Phase < edit.Phase && earlier.Path.String() == edit.Path.String() && diff.Equal(value, earlier.From)
	})
}

// FollowsEdits says that, for this plain fixture, the tool brought one sort of child up to date after an edit.
// Some children are made once, and never updated.
func (f *Fixture) FollowsEdits(ruleIndex int) bool {
	if ruleIndex >= len(f.Profile.ChildRules) {
		return false
	}
	rule := f.Profile.ChildRules[ruleIndex]
	for phase := 1; phase < len(f.Phases); phase++ {
		propagation := f.Propagation(phase, rule)
		// A Pod takes a new image but no other edit, so it must have got them all.
		if propagation.Arrived && (!rule.Kind.FixedPod || len(propagation.Stale) == 0) {
			return true
		}
	}
	return false
}

// A StaleValue is an edit that a child lacks.
type StaleValue struct {
	Edit
	Child *Target
}

// StaleValues lists the edits of a phase that have not reached the children, although the control's edits did.
// It leaves out what the profile owns or declines, and the values that the tool gives the control too.
func (f *Fixture) StaleValues(phase int, control *Fixture) (stale []StaleValue) {
	for _, rule := range f.Profile.ChildRules {
		if !control.FollowsEdits(rule.Index) {
			continue
		}
		propagation := f.Propagation(phase, rule)
		for _, edit := range propagation.Stale {
			if f.MustFollow(edit, control) {
				stale = append(stale, StaleValue{edit, propagation.Child})
			}
		}
	}
	return stale
}

// MustFollow says that the tool has no reason of its own to keep the value from before an edit.
func (f *Fixture) MustFollow(edit Edit, control *Fixture) bool {
	isOwned := len(Matching(f.Profile.Owned, f.Kind, f.Manifest).Above(edit.Path)) > 0
	if isOwned || f.Profile.Declines(edit.Path) {
		return false
	}
	isToolsDefault := func(write *Write) bool {
		return write.Actor == Tool && len(fieldpath.Find(write.Target.View(write.Stored), edit.Path.Generic(), f.Kind.ListKeys)) > 0
	}
	return edit.Removes == nil || !slices.ContainsFunc(control.Writes, isToolsDefault)
}
