package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

// state is where a subject stands.
type state struct {
	// touched says that the tool has written, whatever came of it.
	touched bool
	acted   bool
	refusal *Refusal
	gone    bool
}

func (s state) refused() bool { return s.refusal != nil }

func (s *subject) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stateLocked()
}

func (s *subject) stateLocked() state {
	now := state{touched: len(s.writes) > 0, gone: s.fixtureLog.gone}
	if s.baseline != nil {
		for _, h := range s.histories() {
			s.digest(h)
		}
		now.acted = s.triggered && s.acted()
	}
	now.refusal = s.standingRefusal(now.acted)
	return now
}

// acted says whether there is proof that the tool did its job on this very object.
func (s *subject) acted() bool {
	if s.toolType == profile.Webhook && len(s.fixtureLog.revisions) == 0 {
		return false
	}
	if s.callIsEnough {
		return s.fixtureLog.stage == InOutput || s.called()
	}
	for _, rule := range s.children {
		if !slices.ContainsFunc(s.childLogs, func(h *history) bool { return h.rule == rule && s.madeByTool(h) }) {
			return false
		}
	}
	proven := len(s.children) > 0 || s.changedWhatItOwns()
	if len(s.actedWhen) == 0 {
		return proven
	}
	for _, h := range s.histories() {
		if first := slices.IndexFunc(h.revisions, func(rev *revision) bool { return rev.conditionsMet }); first >= 0 {
			if proven || s.writeOf[h.revisions[first].version] != nil {
				return true
			}
		}
	}
	return false
}

func (s *subject) called() bool {
	return slices.ContainsFunc(s.admissions, func(a *record.Admission) bool {
		return a.Error == "" && a.Allowed && strings.EqualFold(a.Operation, s.Operation)
	})
}

func (s *subject) changedWhatItOwns() bool {
	for _, rev := range s.fixtureLog.revisions {
		for _, c := range rev.fresh {
			if !c.owned || s.weAsked(c) || isEmpty(c.After) && isEmpty(c.Before) {
				continue
			}
			if by, isTool := s.authorOf(s.fixtureLog, rev, c); isTool && by.direct {
				return true
			}
		}
	}
	return false
}

// isEmpty: a typed round trip leaves such values behind without meaning to.
func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	return value == nil || isMap && len(fields) == 0
}

// madeByTool says whether the tool wrote a child; for an operator's update, the updated child.
func (s *subject) madeByTool(h *history) bool {
	return slices.ContainsFunc(h.revisions, func(rev *revision) bool {
		return s.writeOf[rev.version] != nil && (!s.updatesResource() || !h.kind.HasPod || s.showsUpdate(rev))
	})
}

func (s *subject) updatesResource() bool {
	return s.toolType == profile.Operator && s.Operation == plan.Update
}

func (s *subject) showsUpdate(rev *revision) bool {
	return slices.ContainsFunc(rev.fresh, func(c change) bool {
		image, _ := c.After.(string)
		return strings.HasSuffix(image, updatedTag)
	})
}

func (s *subject) meetsConditions(h *history, object map[string]any) bool {
	return !slices.ContainsFunc(s.actedWhen, func(condition profile.Condition) bool {
		unmet, applies := s.test(h, object, profile.Expectation{Condition: condition})
		return len(unmet) > 0 || !applies && !condition.Absent
	})
}

// An Unmet is a place where a condition does not hold.
type Unmet struct {
	Path   fieldpath.Path
	Detail string
}

// test tries a condition on every list item that its path goes through. It does not apply to a kind without the path.
func (s *subject) test(h *history, object map[string]any, condition profile.Expectation) (unmet []Unmet, applies bool) {
	pattern, err := fieldpath.Parse(condition.Path)
	if err != nil {
		return []Unmet{{Detail: err.Error()}}, true
	}
	if h.stage != InFixture && pattern[0].Name == "pod" && len(pattern) > 1 && pattern[1].Name == "spec" {
		_, object = s.views(h, object)
		pattern, _ = s.kind.Resolve(pattern)
	} else if pattern, _ = h.kind.Resolve(pattern); len(pattern) == 0 {
		return nil, false
	}
	items := 0
	for i, step := range pattern {
		if step.Kind == fieldpath.AnyStep {
			items = i + 1
		}
	}
	found := fieldpath.Find(object, pattern, s.kind.ListKeys)
	for _, match := range found {
		if condition.Absent {
			unmet = append(unmet, Unmet{match.Path, "should be absent"})
		} else if !condition.Holds(match.Value) {
			unmet = append(unmet, Unmet{match.Path, fmt.Sprintf("is %v, which the profile does not expect", match.Value)})
		}
	}
	if condition.Absent || condition.IfPresent {
		return unmet, true
	}
	for _, item := range fieldpath.Find(object, pattern[:items], s.kind.ListKeys) {
		if !slices.ContainsFunc(found, func(match fieldpath.Match) bool { return match.Path.HasPrefix(item.Path) }) {
			unmet = append(unmet, Unmet{item.Path.With(pattern[items:]...), "is missing"})
		}
	}
	if len(found)+len(unmet) == 0 {
		unmet = []Unmet{{pattern, "is missing"}}
	}
	return unmet, true
}

// unmet lists the profile's expectations that do not hold. One about the pod's spec
// must hold on every child that has a pod; any other, on the fixture or on a child.
func (s *subject) unmet() (all []Unmet) {
	objects := slices.DeleteFunc(s.histories(), func(h *history) bool {
		return h.stage == InResource || h.stage == InReadBack || h.stage == InChild && !s.madeByTool(h)
	})
	workloads := slices.DeleteFunc(slices.Clone(objects), func(h *history) bool { return h.stage != InChild || !h.kind.HasPod })
	for _, expectation := range s.expect {
		if expectation.For != profile.ForAll && (expectation.For == profile.ForOptedOut) != s.OptedOut {
			continue
		}
		var unmet []Unmet
		if strings.HasPrefix(expectation.Path, "pod.spec") && len(workloads) > 0 {
			for _, h := range workloads {
				here, _ := s.test(h, h.latest(), expectation)
				unmet = append(unmet, here...)
			}
		} else {
			for _, h := range objects {
				if here, applies := s.test(h, h.latest(), expectation); applies {
					if unmet = here; len(unmet) == 0 {
						break
					}
				}
			}
		}
		all = append(all, unmet...)
	}
	return all
}
