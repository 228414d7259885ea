package judge

import (
	"net/http"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A judgement sorts all that happened to a fixture by check.
type judgement struct {
	acted         bool
	refusal       *refusal
	laterRefusals []*laterRefusal
	// damage is the tool's, and disturbed someone else's. intended is what the refused write would have done.
	damage, intended, disturbed damageList
	// unasked is the tool's job, done to an object that did not opt in.
	unasked damageList
	// excused has the values that were allowed to change: under owns, or by the profile's own steps.
	excused fieldpath.Tree[bool]
	// owned has the paths of the manifest that are under owns.
	owned *fieldpath.Tree[int]
	// unstored are the paths that the server drops even without the tool.
	unstored map[string][]string
	unmet    map[string][]unmet
	// additions are the values that the tool added outside owns.
	additions []fieldpath.Path
}

func (f *fixture) judge() *judgement {
	if f.judged != nil {
		return f.judged
	}
	j := &judgement{acted: f.acted(), unstored: f.unstored(), unmet: map[string][]unmet{}, owned: f.ownedIn(f.manifest.Object)}
	f.judged, j.refusal = j, f.standingRefusal(j.acted)
	if f.Deployed {
		f.judgeDeployments(j)
	} else {
		for _, h := range f.histories() {
			f.judgeHistory(h, j)
		}
		f.judgeEdits(j)
	}
	for _, h := range f.copies() {
		f.judgeHistory(h, j)
	}
	j.laterRefusals = f.laterRefusals()
	f.judgeWhatTheProfileWrote(j)
	if j.refusal != nil {
		f.harm(j.refusal.history, f.intendedChanges(j.refusal), func(check string, _ change, d damage) {
			if d.source = j.refusal.source; !d.owned {
				j.intended.add(check, d)
			}
		})
	}
	if j.acted && !f.isExtra() {
		for _, place := range f.unmet() {
			for _, check := range f.checksNear(place.path) {
				j.unmet[check] = append(j.unmet[check], place)
			}
		}
	}
	return j
}

func (f *fixture) judgeHistory(h *history, j *judgement) {
	if h.stage == inChild && len(h.answered) == 0 {
		return // it is someone else's
	}
	for i, rev := range h.revisions {
		w := f.writeOf(h, i)
		if h == f.self && w != nil && w.Code == http.StatusCreated && f.situationAt(rev.at) == result.Deleted {
			return // the fixture was deleted, and the tool made a new object with its name
		}
		changes := f.withinReachOf(w, rev.fresh)
		if h.stage == inUnlisted {
			changes = f.lostInCopy(h, i)
		}
		if len(changes) == 0 {
			continue
		}
		authorOf := f.authorsOf(h, i)
		_, ours := f.ownSteps[rev.version]
		byProgram := w == nil && f.byProgram(rev)
		f.harm(h, f.unmaskDefaults(h, i, changes, authorOf), func(check string, c change, d damage) {
			by := authorOf(c)
			switch d.source = by.source; {
			case c.Type == diff.Added && !by.direct && !f.Filtered:
			case by.isTool && d.owned:
				j.unasked.add(check, d)
			case by.isTool:
				j.damage.add(check, d)
			case !ours && !byProgram && f.turnAt(rev.at) == nil && h.stage != inUnlisted:
				j.disturbed.add(check, d)
			}
		})
		for _, c := range changes {
			if c.Type != diff.Added && f.turnAt(rev.at) == nil && (c.owned || byProgram || f.profileAsked(c) || ours && fixtures.InStatus(c.Path)) {
				j.excused.Add(c.Path, true)
			}
			if c.Type == diff.Added && !c.owned && !f.weAsked(c) && !isEmpty(c.After) && (h.stage == inFixture || h.stage == inOutput) && f.turnAt(rev.at) == nil && authorOf(c).direct {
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
			if by.admission != nil && by.admission.Subresource == "" {
				wanted, _ = replay.Admission(f.baseline.Object, by.admission.Admission)
			} else if by.write != nil && by.write.Subresource == "" {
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

// unstored lists, by check, the values that the baseline lacks.
func (f *fixture) unstored() map[string][]string {
	unstored := map[string][]string{}
	if f.baseline == nil {
		return unstored
	}
	wholes := diff.Objects(f.manifest.Object, f.baseline.Object, f.kind.ListKeys)
	if f.WithStatus {
		wholes = append(wholes, diff.Status(f.manifest.Object, f.baseline.Object, f.kind.ListKeys)...)
	}
	for _, whole := range wholes {
		if whole.Type == diff.Added {
			continue
		}
		for _, leaf := range whole.Leaves(f.kind.ListKeys) {
			// The server rewrites and omits many values of a user's own manifest. Only a dropped, non-zero value matters.
			if (f.isOwn() || f.kind.Sampled) && (leaf.Type != diff.Removed || isZero(leaf.Before)) {
				continue
			}
			for _, part := range f.partsAt(leaf.Path) {
				unstored[part.Check] = append(unstored[part.Check], whole.Path.String())
			}
		}
	}
	return unstored
}
