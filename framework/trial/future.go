package trial

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Planting is what became of the fields planted in one family.
type Planting struct {
	// Control is the evidence of the object that carried them.
	Control Evidence
	// Replayed counts the tool's writes that could be examined.
	Replayed int
	// AtTop and InItems are the planted fields that a write would have lost: at the top of the pod spec, and in list items.
	AtTop, InItems []Damage
}

// Planting replays the tool's writes on the fixture as it was shown.
func (s *Session) Planting(id plan.Family) Planting {
	planting := Planting{Control: s.Evidence(id, fixtures.Plain())}
	if planting.Control.Trouble != nil {
		return planting
	}
	sub := s.families[id].control
	shown := sub.asShown(sub.fixture.Object.Object)
	planted := slices.DeleteFunc(fieldpath.Leaves(fieldpath.Match{Value: shown}, sub.kind.ListKeys), func(leaf fieldpath.Match) bool {
		return leaf.Path[len(leaf.Path)-1].Name != plant.Name
	})
	for _, a := range sub.attempts() {
		planting.Replayed++
		_, wanted := sub.views(a.log, a.wanted)
		for _, field := range planted {
			// An item that the tool removed whole is a matter for the preserve suite.
			if fieldpath.Get(wanted, field.Path) != nil || fieldpath.Get(wanted, field.Path[:len(field.Path)-1]) == nil {
				continue
			}
			lost := &planting.InItems
			if len(field.Path) == len(podSpecOf(sub.kind))+1 {
				lost = &planting.AtTop
			}
			*lost = appendDamage(*lost, Damage{Change: diff.Change{Type: diff.Removed, Path: field.Path, Before: field.Value}, Source: a.Source})
		}
	}
	return planting
}

// ComplaintOfPlanted is the tool's refusal or crash, if it names the planted field.
func (s *Session) ComplaintOfPlanted(planting Planting) *Refusal {
	if refusal := planting.Control.Refusal; refusal != nil && strings.Contains(refusal.Message, plant.Name) {
		return refusal
	}
	if s.crash != nil && strings.Contains(s.crash.Log, plant.Name) {
		return &Refusal{Reason: result.Crashed, Message: s.crash.Cause + "\n" + s.crash.Log}
	}
	return nil
}
