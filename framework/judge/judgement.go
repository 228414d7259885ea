package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
)

// A judgement sorts all that happened to a fixture by check.
type judgement struct {
	acted   bool
	refusal *refusal
	// damage is the tool's, intended what its refused write would have done, and disturbed someone else's.
	damage, intended, disturbed damageList
	// unstored are the paths that the server did not store, tool or no tool.
	unstored map[string][]string
	unmet    map[string][]unmet
	// additions are the tool's, outside owns.
	additions []fieldpath.Path
}

func (f *fixture) judge() *judgement {
	if f.judged != nil {
		return f.judged
	}
	j := &judgement{acted: f.acted(), unstored: f.unstored(), unmet: map[string][]unmet{}}
	f.judged, j.refusal = j, f.standingRefusal(j.acted)
	for _, h := range f.histories() {
		if h.stage != inChild || f.madeByTool(h) {
			f.judgeHistory(h, j)
		}
	}
	if j.refusal != nil {
		f.harm(j.refusal.history, f.intendedChanges(j.refusal), func(check string, _ change, d damage) {
			d.source = j.refusal.source
			j.intended.add(check, d)
		})
	}
	if j.acted {
		for _, place := range f.unmet() {
			for _, check := range f.checksNear(place.path) {
				j.unmet[check] = append(j.unmet[check], place)
			}
		}
	}
	return j
}

func (f *fixture) judgeHistory(h *history, j *judgement) {
	// Of an operator's update, only the child from the update on is judged: its creation is another case.
	first := 0
	if h.stage == inChild && h.kind.HasPod && f.updatesResource() {
		first = slices.IndexFunc(h.revisions, showsUpdate)
	}
	for i := first; i < len(h.revisions); i++ {
		changes := h.revisions[i].fresh
		if i == first && first > 0 {
			changes = f.compare(h, h.object(i))
		}
		if len(changes) == 0 {
			continue
		}
		authorOf := f.authorsOf(h, i)
		_, ours := f.ownSteps[h.revisions[i].version]
		f.harm(h, f.unmaskDefaults(h, i, changes, authorOf), func(check string, c change, d damage) {
			by := authorOf(c)
			if d.source = by.source; by.isTool {
				j.damage.add(check, d)
			} else if !ours {
				j.disturbed.add(check, d)
			}
		})
		for _, c := range changes {
			if c.Type == diff.Added && !c.owned && !f.weAsked(c) && !isEmpty(c.After) && (h.stage == inFixture || h.stage == inOutput) && authorOf(c).direct {
				j.additions = append(j.additions, itemOrLeaf(c))
			}
		}
	}
}

// unmaskDefaults turns a change into a loss where the tool's write lacked the value, and the server put its default there.
func (f *fixture) unmaskDefaults(h *history, index int, changes []change, authorOf func(change) author) []change {
	changes = slices.Clone(changes)
	views := map[source]*fieldpath.Finder{}
	for i, c := range changes {
		if c.Type != diff.Changed {
			continue
		}
		by := authorOf(c).source
		if _, known := views[by]; !known {
			var wanted map[string]any
			if by.admission != nil {
				wanted, _ = replay.Admission(f.baseline.Object, by.admission.Admission)
			} else if by.write != nil {
				wanted, _ = replay.Request(h.object(index-1), by.write.Request)
			}
			if views[by] = nil; wanted != nil {
				_, view := f.views(h, wanted)
				views[by] = &fieldpath.Finder{Object: view}
			}
		}
		if views[by] != nil && views[by].Get(c.Path) == nil {
			changes[i].Type = diff.Removed
			changes[i].whole = &changes[i].Change
		}
	}
	return changes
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

// unstored lists, by check, the values that the baseline lacks. Of a user's own manifest, what the server makes of it must survive.
func (f *fixture) unstored() map[string][]string {
	unstored := map[string][]string{}
	if f.baseline == nil || f.isOwn() {
		return unstored
	}
	for _, whole := range diff.Objects(f.manifest.Object, f.baseline.Object, f.kind.ListKeys) {
		if whole.Type == diff.Added {
			continue
		}
		for _, leaf := range whole.Leaves(f.kind.ListKeys) {
			for _, part := range f.partsAt(leaf.Path) {
				unstored[part.Check] = append(unstored[part.Check], whole.Path.String())
			}
		}
	}
	// The profile's own optIn or set may have overwritten a field.
	for _, part := range f.Parts {
		for _, field := range part.Fields {
			if f.baseline.Get(field) == nil {
				unstored[part.Check] = append(unstored[part.Check], field.String())
			}
		}
	}
	return unstored
}
