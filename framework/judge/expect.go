package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
)

// An unmet is a place where a condition of the profile does not hold.
type unmet struct {
	path   fieldpath.Path
	detail string
	// hidden says that the value is a secret, which a saved recording does not have.
	hidden bool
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
	if h.stage != inFixture && pattern.HasPrefix(fieldpath.Fields("pod", "spec")) {
		_, object = f.views(h, object)
		pattern, _ = f.kind.Resolve(pattern)
	} else if pattern, _ = h.kind.Resolve(pattern); len(pattern) == 0 {
		return nil, false
	}
	var present fieldpath.Tree[bool]
	found := fieldpath.Find(object, pattern, f.kind.ListKeys)
	for _, match := range found {
		present.Add(match.Path, true)
		if value := fmt.Sprint(match.Value); condition.Absent {
			places = append(places, unmet{path: match.Path, detail: "should be absent"})
		} else if !condition.Holds(match.Value) {
			places = append(places, unmet{match.Path, "is " + value + ", which the profile does not expect", strings.Contains(value, secret.Marker)})
		}
	}
	if condition.Absent || condition.IfPresent {
		return places, true
	}
	items := 0
	for i, step := range pattern {
		if step.Kind == fieldpath.AnyStep {
			items = i + 1
		}
	}
	for _, item := range fieldpath.Find(object, pattern[:items], f.kind.ListKeys) {
		if len(present.Overlapping(item.Path)) == 0 {
			places = append(places, unmet{path: item.Path.With(pattern[items:]...), detail: "is missing"})
		}
	}
	if len(found)+len(places) == 0 {
		places = []unmet{{path: pattern, detail: "is missing"}}
	}
	return places, true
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
	for _, expectation := range f.scenario.Expect {
		if expectation.For != profile.ForAll && (expectation.For == profile.ForOptedOut) != f.Family.OptedOut {
			continue
		}
		var places []unmet
		if strings.HasPrefix(expectation.Path, "pod.spec") && len(workloads) > 0 {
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
		all = append(all, places...)
	}
	return all
}

// checksNear finds whose value an unmet expectation is about, going up from a path that may not exist.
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
