package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// unmetExpectations tests the profile's expect on each fixture on which the tool did its job.
func unmetExpectations(t *trial) []Violation {
	return slices.DeleteFunc(slices.Clone(t.unmet()), isAboutHiddenValue)
}

// expectsHiddenValue is for a saved recording, which has only a stand-in for each secret.
func expectsHiddenValue(e evidence) (string, bool) {
	for _, violation := range e.trial.unmet() {
		if violation.Check == e.check && isAboutHiddenValue(violation) {
			return violation.Path(), true
		}
	}
	return "", false
}

func isAboutHiddenValue(unmet Violation) bool {
	shouldBeAbsent := unmet.Change.Type == diff.Added
	return !shouldBeAbsent && strings.Contains(fmt.Sprint(unmet.Change.After), secret.Marker)
}

func (t *trial) findUnmetExpectations() (violations []Violation) {
	if len(t.SplitInto) > 0 {
		return nil
	}
	for i, expectation := range t.Profile.Expect {
		if !t.isHeldTo(i) {
			continue
		}
		for _, mismatch := range t.mismatches(expectation) {
			if mismatch.NoItems && t.holdsWithoutItems(i) {
				continue
			}
			for _, check := range t.checksNear(mismatch.Path) {
				violation := t.violation(check)
				violation.Reason, violation.clarity = result.Unmet, inferred
				violation.Change = diff.Change{Path: mismatch.Path, After: mismatch.Value}
				if expectation.Absent {
					violation.Change.Type = diff.Added
				}
				violations = append(violations, violation)
			}
		}
	}
	return violations
}

// isHeldTo says that one of the profile's expectations is for this fixture.
func (t *trial) isHeldTo(index int) bool {
	if index >= len(t.Profile.Expect) || t.Optional || !t.Acted {
		return false
	}
	audience := t.Profile.Expect[index].For
	return audience == profile.ForAll || (audience == profile.ForOptedOut) == t.Family.OptedOut
}

// mismatches tests one expectation at the end of the first phase. One about the pod's spec must hold on every child
// that has a pod. Any other must hold on the fixture or on a child.
func (t *trial) mismatches(expectation profile.Expectation) (mismatches []timeline.Mismatch) {
	workloads := slices.DeleteFunc(slices.Clone(t.Children), func(child *timeline.Target) bool {
		return !child.Kind.HasPod || t.Latest(child, 0) == nil
	})
	if timeline.IsAboutPodSpec(expectation.Condition) && len(workloads) > 0 {
		for _, child := range workloads {
			here, _ := child.Test(t.Latest(child, 0), expectation)
			mismatches = append(mismatches, here...)
		}
		return mismatches
	}
	for _, target := range t.expectedObjects() {
		here, applies := target.Test(t.Latest(target, 0), expectation)
		if applies && len(here) == 0 {
			return nil
		} else if applies {
			mismatches = here
		}
	}
	return mismatches
}

// expectedObjects are the fixture, unless it is a custom resource, and its children.
func (t *trial) expectedObjects() (targets []*timeline.Target) {
	if t.Self.Role == timeline.TheFixture {
		targets = append(targets, t.Self)
	}
	targets = append(targets, t.Children...)
	return slices.DeleteFunc(targets, func(target *timeline.Target) bool { return t.Latest(target, 0) == nil })
}

// holdsWithoutItems excuses "every item gets X" on a fixture that has no such items. But the tool must have given
// X to another fixture's items, or else the profile may mean that the tool adds the list.
func (t *trial) holdsWithoutItems(index int) bool {
	lacksItems := func(mismatch timeline.Mismatch) bool { return mismatch.NoItems }
	if !slices.ContainsFunc(t.mismatchesWithoutTool(index), lacksItems) {
		return false
	}
	return slices.ContainsFunc(t.judge.trials, func(other *trial) bool {
		if other.Family.Variant != t.Family.Variant || !other.isHeldTo(index) {
			return false
		}
		before, after := other.mismatchesWithoutTool(index), other.mismatches(other.Profile.Expect[index])
		return len(after) < len(before) && !slices.ContainsFunc(slices.Concat(before, after), lacksItems)
	})
}

func (t *trial) mismatchesWithoutTool(index int) []timeline.Mismatch {
	fixture := timeline.Target{Kind: t.Kind, ViewKind: t.Kind}
	mismatches, _ := fixture.Test(t.Baseline, t.Profile.Expect[index])
	return mismatches
}

// checksNear finds the checks to blame for a path that may not exist, by its nearest parent that does.
func (t *trial) checksNear(path fieldpath.Path) []string {
	for len(path) > 0 && t.manifest.Get(path) == nil {
		path = path.Parent()
	}
	if len(path) == 0 || t.control.manifest.Get(path) != nil {
		return []string{t.plainCheck()}
	}
	return t.checksAt(path)
}

// UntestedExpectations lists the paths of the expectations with ifPresent that matched nothing in any fixture.
func (j *Judge) UntestedExpectations() (paths []string) {
	wasTested := map[string]bool{}
	for _, t := range j.fieldTrials() {
		for i, expectation := range t.Profile.Expect {
			written := j.job.Scenario(t.Family).Expect[i].Path
			if !expectation.IfPresent || expectation.Absent || !t.isHeldTo(i) || wasTested[written] {
				continue
			}
			isAbsent := profile.Expectation{Condition: profile.Condition{Path: expectation.Path, Absent: true}}
			wasTested[written] = slices.ContainsFunc(t.expectedObjects(), func(target *timeline.Target) bool {
				matches, _ := target.Test(t.Latest(target, 0), isAbsent)
				return len(matches) > 0
			})
		}
	}
	for path, tested := range wasTested {
		if !tested {
			paths = append(paths, path)
		}
	}
	return paths
}
