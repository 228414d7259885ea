package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// An unmet is a place where a condition of the profile does not hold.
type unmet struct {
	path   fieldpath.Path
	detail string
	// hidden says that the value is a secret, which a saved recording does not have.
	hidden bool
	// noItems says that a [*] in the path met an empty list. expectation is the index in the profile's expect.
	noItems     bool
	expectation int
}

func (f *fixture) meetsConditions(h *history, object map[string]any) bool {
	return len(f.scenario.ActedWhen) > 0 && !slices.ContainsFunc(f.scenario.ActedWhen, func(condition profile.Condition) bool {
		places, applies := f.test(h, object, profile.Expectation{Condition: condition})
		return len(places) > 0 || !applies && !condition.Absent
	})
}

// test tries a condition on every list item that its path goes through. It does not apply to a kind without the path.
func (f *fixture) test(h *history, object map[string]any, condition profile.Expectation) (places []unmet, applies bool) {
	pattern, err := fieldpath.Parse(condition.Path)
	if err != nil {
		return []unmet{{detail: err.Error()}}, true
	}
	kind, patterns := h.kind, fixtures.InBothLists(pattern)
	if h.stage != inFixture && isInPodSpec(condition.Path) {
		// Use the whole pod spec: a condition may be about something that the tool adds, not only what it copies.
		if whole, shares := f.usualPlaceIn(h.kind); h.isCopy() && shares {
			_, object = excerpts(nil, object, []profile.Place{whole})
		} else {
			_, object = f.views(h, object)
		}
		kind = f.kind
	}
	var present fieldpath.Tree[bool]
	var found []fieldpath.Match
	for i := range patterns {
		if patterns[i], applies = kind.Resolve(patterns[i]); !applies || len(patterns[i]) == 0 {
			return nil, false
		}
		found = append(found, fieldpath.Find(object, patterns[i], f.kind.ListKeys)...)
	}
	for _, match := range found {
		present.Add(match.Path, true)
		if value := fmt.Sprint(match.Value); condition.Absent {
			places = append(places, unmet{path: match.Path, detail: "should be absent"})
		} else if !condition.Holds(match.Value) {
			places = append(places, unmet{path: match.Path, detail: "is " + value + ", which the profile does not expect", hidden: strings.Contains(value, secret.Marker)})
		}
	}
	if condition.Absent || condition.IfPresent {
		return places, true
	}
	for _, pattern := range patterns {
		items := stepsToItems(pattern)
		for _, item := range fieldpath.Find(object, pattern[:items], f.kind.ListKeys) {
			if items > 0 && len(present.Overlapping(item.Path)) == 0 {
				places = append(places, unmet{path: item.Path.With(pattern[items:]...), detail: "is missing"})
			}
		}
	}
	if len(found)+len(places) == 0 {
		noItems := slices.ContainsFunc(patterns, func(pattern fieldpath.Path) bool { return goesThroughEmptyList(object, pattern) })
		places = []unmet{{path: patterns[0], detail: "is missing", noItems: noItems}}
	}
	return places, true
}

// stepsToItems counts a pattern's steps up to its last [*].
func stepsToItems(pattern fieldpath.Path) (steps int) {
	for i, step := range pattern {
		if step.Kind == fieldpath.AnyStep {
			steps = i + 1
		}
	}
	return steps
}

func isInPodSpec(text string) bool {
	pattern, _ := fieldpath.Parse(text)
	return fixtures.InBothLists(pattern)[0].HasPrefix(fieldpath.Fields("pod", "spec"))
}

// unmet lists the profile's expectations that do not hold. One about the pod's spec
// must hold on every child that has a pod; any other, on the fixture or on a child.
func (f *fixture) unmet() (all []unmet) {
	if len(f.scenario.Expect) == 0 {
		return nil
	}
	objects := slices.DeleteFunc(f.histories(), func(h *history) bool {
		return h.stage == inResource || h.stage == inReadBack || h.stage == inChild && !f.madeByTool(h) || f.asCreated(h) == nil
	})
	workloads := slices.DeleteFunc(slices.Clone(objects), func(h *history) bool { return h.stage != inChild || !h.kind.HasPod })
	for index, expectation := range f.scenario.Expect {
		if !f.isFor(expectation) {
			continue
		}
		var places []unmet
		if isInPodSpec(expectation.Path) && len(workloads) > 0 {
			for _, h := range workloads {
				here, _ := f.test(h, f.asCreated(h), expectation)
				places = append(places, here...)
			}
		} else {
			for _, h := range objects {
				if here, applies := f.test(h, f.asCreated(h), expectation); applies {
					if places = here; len(places) == 0 {
						break
					}
				}
			}
		}
		for _, place := range places {
			place.expectation = index
			all = append(all, place)
		}
	}
	return all
}

// checksNear finds the checks to blame for an unmet expectation. The path may not exist, so it uses the nearest parent that does.
func (f *fixture) checksNear(path fieldpath.Path) []string {
	for len(path) > 0 && f.manifest.Get(path) == nil {
		path = path[:len(path)-1]
	}
	if len(path) > 0 && fieldpath.Get(fixtures.Build(f.kind, f.Name, "", nil).Object.Object, path) == nil {
		return f.checksAt(path)
	}
	return []string{plain}
}

// asCreated is the last revision of an object before the fixture entered another situation.
func (f *fixture) asCreated(h *history) map[string]any {
	if len(f.turns) == 0 {
		return h.latest()
	}
	return h.object(h.before(f.turns[0].at))
}
