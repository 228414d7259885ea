package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// A Mismatch is a place where a condition of the profile does not hold.
type Mismatch struct {
	Path fieldpath.Path
	// Value is what is there, or nil if the path is missing.
	Value any
	// NoItems says that the path is missing only because a [*] in it met an empty list.
	NoItems bool
}

// IsAboutPodSpec says that a condition's path leads into the pod's spec.
func IsAboutPodSpec(condition profile.Condition) bool {
	pattern, _ := fieldpath.Parse(condition.Path) // the profile has been validated
	return fixtures.InBothLists(pattern)[0].HasPrefix(fieldpath.Fields("pod", "spec"))
}

// Test tries a condition on one revision of a target, for every list item that its path goes through.
// It does not apply if the target's kind cannot have the path.
func (t *Target) Test(object Object, condition profile.Expectation) (mismatches []Mismatch, applies bool) {
	kind := t.Kind
	if IsAboutPodSpec(condition.Condition) {
		kind, object = t.ViewKind, t.View(object)
	}
	pattern, _ := fieldpath.Parse(condition.Path)
	patterns := kind.Places(pattern)
	if len(patterns) == 0 || len(patterns[0]) == 0 {
		return nil, false
	}

	var present fieldpath.Tree[bool]
	anyIsPresent := false
	for _, pattern := range patterns {
		for _, match := range fieldpath.Find(object, pattern, kind.ListKeys) {
			anyIsPresent = true
			present.Add(match.Path, true)
			if !condition.Holds(match.Value) {
				mismatches = append(mismatches, Mismatch{Path: match.Path, Value: match.Value})
			}
		}
	}
	if condition.Absent || condition.IfPresent {
		return mismatches, true
	}

	for _, pattern := range patterns {
		depth := depthOfItems(pattern)
		for _, item := range fieldpath.Find(object, pattern[:depth], kind.ListKeys) {
			if depth > 0 && len(present.Overlapping(item.Path)) == 0 {
				mismatches = append(mismatches, Mismatch{Path: item.Path.With(pattern[depth:]...)})
			}
		}
	}
	if !anyIsPresent && len(mismatches) == 0 {
		noItems := slices.ContainsFunc(patterns, func(pattern fieldpath.Path) bool { return meetsEmptyList(object, pattern) })
		mismatches = []Mismatch{{Path: patterns[0], NoItems: noItems}}
	}
	return mismatches, true
}

// depthOfItems counts a pattern's steps up to its last [*].
func depthOfItems(pattern fieldpath.Path) (depth int) {
	for i, step := range pattern {
		if step.Kind == fieldpath.AnyStep {
			depth = i + 1
		}
	}
	return depth
}

// meetsEmptyList says that the items which a pattern names exist, but a [*] beneath them has nothing to choose.
func meetsEmptyList(object Object, pattern fieldpath.Path) bool {
	named, all := 0, depthOfItems(pattern)
	for i, step := range pattern[:all] {
		if step.Kind == fieldpath.KeyStep || step.Kind == fieldpath.IndexStep {
			named = i + 1
		}
	}
	exists := func(depth int) bool { return len(fieldpath.Find(object, pattern[:depth], fieldpath.NoKeys)) > 0 }
	return exists(named) && !exists(all)
}

// meetsActedWhen says that a write left the fixture or a child in the state that the profile waits for.
func (f *Fixture) meetsActedWhen(write *Write) bool {
	if write.Stored == nil || write.Target.Role == Copy || write.Target.Role == Other {
		return false
	}
	for _, condition := range f.Profile.ActedWhen {
		mismatches, applies := write.Target.Test(write.product(), profile.Expectation{Condition: condition})
		if len(mismatches) > 0 || !applies && !condition.Absent {
			return false
		}
	}
	return true
}
