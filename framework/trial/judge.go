package trial

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
)

// A judgement sorts all that happened to a subject by check.
type judgement struct {
	state
	damage, intended, disturbed map[*fixtures.Check][]Damage
	unmet                       map[*fixtures.Check][]Unmet
	// additions are the tool's, outside owns.
	additions []fieldpath.Path
}

// judge is for when the session has ended.
func (s *subject) judge() *judgement {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.judgement != nil {
		return s.judgement
	}
	j := &judgement{
		state: s.stateLocked(), unmet: map[*fixtures.Check][]Unmet{},
		damage: map[*fixtures.Check][]Damage{}, intended: map[*fixtures.Check][]Damage{}, disturbed: map[*fixtures.Check][]Damage{},
	}
	s.judgement = j
	for _, h := range s.histories() {
		if h.stage != InChild || s.madeByTool(h) {
			s.judgeHistory(h, j)
		}
	}
	if j.refusal != nil && j.refusal.log != nil {
		s.harm(j.refusal.log, s.intendedChanges(j.refusal), func(check *fixtures.Check, _ change, damage Damage) {
			damage.Source = j.refusal.Source
			j.intended[check] = appendDamage(j.intended[check], damage)
		})
	}
	if j.acted {
		for _, unmet := range s.unmet() {
			for _, check := range s.checksNear(unmet.Path) {
				j.unmet[check] = append(j.unmet[check], unmet)
			}
		}
	}
	return j
}

func (s *subject) judgeHistory(h *history, j *judgement) {
	// Of an operator's update, only the child from the update on is judged: its creation is another case.
	first := 0
	if h.stage == InChild && h.kind.HasPod && s.updatesResource() {
		first = slices.IndexFunc(h.revisions, s.showsUpdate)
	}
	for i, rev := range h.revisions[first:] {
		changes := rev.fresh
		if i == 0 && rev.changes != nil {
			changes = rev.changes
		}
		s.harm(h, s.unmaskDefaults(h, first+i, changes), func(check *fixtures.Check, c change, damage Damage) {
			by, isTool := s.authorOf(h, rev, c)
			damage.Source = by.source(h)
			if isTool {
				j.damage[check] = appendDamage(j.damage[check], damage)
			} else if !s.ourVersions[rev.version] {
				j.disturbed[check] = appendDamage(j.disturbed[check], damage)
			}
		})
		for _, c := range changes {
			if c.Type != diff.Added || c.owned || s.weAsked(c) || isEmpty(c.After) || h.stage != InFixture && h.stage != InOutput {
				continue
			}
			if by, isTool := s.authorOf(h, rev, c); isTool && by.direct {
				j.additions = append(j.additions, itemOrLeaf(c))
			}
		}
	}
}

// itemOrLeaf names an addition as a profile would: by the list item that is new, or else by the value.
func itemOrLeaf(c change) fieldpath.Path {
	for depth := len(c.whole.Path); depth <= len(c.Path); depth++ {
		if c.Path[depth-1].Kind != fieldpath.FieldStep {
			return c.Path[:depth]
		}
	}
	return c.Path
}

func appendDamage(all []Damage, damage Damage) []Damage {
	if slices.ContainsFunc(all, func(d Damage) bool { return len(d.Path) == len(damage.Path) && d.Path.HasPrefix(damage.Path) }) {
		return all
	}
	return append(all, damage)
}

// checksNear finds whose value an unmet expectation is about, going up from a path that may not exist.
func (s *subject) checksNear(path fieldpath.Path) (checks []*fixtures.Check) {
	for len(path) > 0 && fieldpath.Get(s.fixture.Object.Object, path) == nil {
		path = path[:len(path)-1]
	}
	plain := fixtures.Build(s.kind, s.name, "", nil).Object.Object
	if len(path) > 0 && fieldpath.Get(plain, path) == nil {
		for _, part := range s.partsAt(path) {
			checks = append(checks, part.Check)
		}
	}
	if len(checks) == 0 {
		return []*fixtures.Check{fixtures.Plain()}
	}
	return checks
}
