package trial

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Damage is a value that the tool removed or changed, and had no leave to.
type Damage struct {
	diff.Change
	Source
	// Beside are the values that the same write added.
	Beside []diff.Change
}

// partsAt finds the checks that answer for a path: those that are about it,
// else those that put it there. None means the plain base of the fixture.
func (s *subject) partsAt(path fieldpath.Path) []*fixtures.Part {
	var about, scaffolding, above []*fixtures.Part
	depth := 0
	for i := range s.fixture.Parts {
		part := &s.fixture.Parts[i]
		put := slices.ContainsFunc(part.Values, func(value fieldpath.Match) bool { return value.Path.Overlaps(path) })
		field := fieldOver(part, path)
		switch {
		case put && (field != nil || slices.ContainsFunc(part.Fields, path.Overlaps)):
			about = append(about, part)
		case put:
			scaffolding = append(scaffolding, part)
		case len(field) > depth:
			above, depth = []*fixtures.Part{part}, len(field)
		}
	}
	for _, parts := range [][]*fixtures.Part{about, scaffolding} {
		if len(parts) > 0 {
			return parts
		}
	}
	if fieldpath.Get(s.fixture.Object.Object, path) != nil {
		return nil
	}
	return above // a default that the server put inside a check's field
}

// fieldOver is the deepest of a part's fields that a path lies in.
func fieldOver(part *fixtures.Part, path fieldpath.Path) (deepest fieldpath.Path) {
	for _, field := range part.Fields {
		if path.HasPrefix(field) && len(field) > len(deepest) {
			deepest = field
		}
	}
	return deepest
}

// harm sorts the changes of one revision by the check that they hurt; the plain check stands for the base.
func (s *subject) harm(h *history, changes []change, each func(*fixtures.Check, change, Damage)) {
	var added []diff.Change
	for _, c := range changes {
		if c.Type == diff.Added {
			added = append(added, c.Change)
		}
	}
	// A filter's profile that says how to opt out promises that nothing at all changes.
	untouchable := s.toolType == profile.Filter && s.OptedOut && len(s.scenario.OptOut) > 0
	for _, c := range changes {
		if s.weAsked(c) || c.Type == diff.Added && (!untouchable || h.stage != InReadBack) {
			continue
		}
		if s.isCopyOfLoss(c, changes) {
			continue
		}
		owned := c.owned && !untouchable
		damage := Damage{Change: *c.whole, Beside: added}
		parts := s.partsAt(c.Path)
		if len(parts) == 0 && !owned && !s.followsFromLoss(c, changes) {
			each(fixtures.Plain(), c, damage)
		}
		for _, part := range parts {
			// Owning a parent does not excuse losing a field beneath it; only naming that field does.
			field := fieldOver(part, c.Path)
			if owned && (c.Type != diff.Removed || c.named >= len(field)) {
				continue
			}
			clipped := damage
			if c.Type == diff.Removed && len(field) > len(c.whole.Path) {
				clipped.Path, clipped.Before = field, fieldpath.Get(s.baseline, field)
			}
			each(part.Check, c, clipped)
		}
	}
}

// isLoss spots a removal that neither the profile owns nor we asked for.
func (s *subject) isLoss(c change) bool { return c.Type == diff.Removed && !c.owned && !s.weAsked(c) }

// isCopyOfLoss spots an annotation that the server derives from a field, as it does for a Pod's AppArmor
// profile, and that went with a value of the fixture's. That value's check answers for it.
func (s *subject) isCopyOfLoss(c change, changes []change) bool {
	derived := c.Type == diff.Removed && c.Path.HasPrefix(fieldpath.Fields("metadata", "annotations")) && !s.sent(c.Path)
	return derived && slices.ContainsFunc(changes, func(other change) bool { return s.isLoss(other) && s.sent(other.Path) })
}

// followsFromLoss spots a value of the server's that went with a check's, such as a default beneath it.
func (s *subject) followsFromLoss(c change, changes []change) bool {
	if c.Type != diff.Removed || fieldpath.Get(s.fixture.Object.Object, c.Path) != nil {
		return false
	}
	return len(s.partsAt(c.whole.Path)) > 0 || slices.ContainsFunc(changes, func(other change) bool {
		return s.isLoss(other) && len(s.partsAt(other.Path)) > 0
	})
}
