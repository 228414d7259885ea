package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A partIndex finds the checks of a fixture by path.
type partIndex struct {
	values, fields fieldpath.Tree[*record.Part]
	// depths maps the path of each field of a part to its length.
	depths map[*record.Part]*fieldpath.Tree[int]
}

func (f *fixture) index() *partIndex {
	if f.parts != nil {
		return f.parts
	}
	f.parts = &partIndex{depths: map[*record.Part]*fieldpath.Tree[int]{}}
	for i := range f.Parts {
		part, depths := &f.Parts[i], &fieldpath.Tree[int]{}
		f.parts.depths[part] = depths
		for _, path := range part.Values {
			f.parts.values.Add(path, part)
		}
		for _, path := range part.Fields {
			f.parts.fields.Add(path, part)
			depths.Add(path, len(path))
		}
	}
	return f.parts
}

// fieldOver is the deepest of a part's fields that a path lies in.
func (f *fixture) fieldOver(part *record.Part, path fieldpath.Path) fieldpath.Path {
	return path[:slices.Max(append(f.index().depths[part].Above(path), 0))]
}

// partsAt finds the checks to blame for a path: those that test it, or else those that set it.
// None means that the path belongs to the plain fixture.
func (f *fixture) partsAt(path fieldpath.Path) []*record.Part {
	put, concerned := f.index().values.Overlapping(path), f.index().fields.Overlapping(path)
	about := slices.DeleteFunc(slices.Clone(put), func(part *record.Part) bool { return !slices.Contains(concerned, part) })
	switch above := f.index().fields.Above(path); {
	case len(about) > 0:
		return about
	case len(put) > 0:
		return put
	case len(above) > 0 && f.manifest.Get(path) == nil:
		// A default that the server put inside a check's field.
		return []*record.Part{slices.MaxFunc(above, func(a, b *record.Part) int { return len(f.fieldOver(a, path)) - len(f.fieldOver(b, path)) })}
	}
	return nil
}

// A damage is a change by the tool that the profile does not allow.
type damage struct {
	diff.Change
	source
	// beside are the values that the same write added.
	beside    []diff.Change
	situation result.Situation
	// owned says that the change is under owns, and is wrong only because the object did not opt in.
	owned bool
	// undone says that the tool kept or restored a value which the owner had changed or removed.
	undone bool
}

var annotations = fieldpath.Fields("metadata", "annotations")

// harm calls each for every forbidden change, with the check that it fails.
// A change outside any check's values fails the plain check.
func (f *fixture) harm(h *history, changes []change, each func(check string, c change, d damage)) {
	if f.kind.Sampled && f.isControl() {
		return // this control is a copy of the first sample, which is judged too
	}
	var added []diff.Change
	var lostSent, lostChecked bool
	for _, c := range changes {
		if c.Type == diff.Added {
			added = append(added, c.Change)
		} else if c.Type == diff.Removed && !c.owned && !f.weAsked(c) {
			lostSent, lostChecked = lostSent || f.sent(c.Path), lostChecked || len(f.partsAt(c.Path)) > 0
		}
	}
	// An object that carries the profile's optOut must not change at all.
	untouchable := f.standsBy() && len(f.scenario.OptOut) > 0
	for _, c := range changes {
		situation := f.situationAt(c.at)
		// While an object is being deleted, the tool may change anything, as long as it drops no new field.
		if f.weAsked(c) || situation == result.Deleted && (c.Type != diff.Removed || f.kind.NewerField(c.Path) == nil) {
			continue
		}
		if unasked := untouchable || c.owned && f.hadToOptIn(); c.Type == diff.Added {
			if unasked && h.stage != inOutput && !isEmpty(c.After) {
				each(plain, c, damage{Change: *c.whole, situation: situation, owned: !untouchable})
			}
			continue
		}
		// The server derives some annotations from fields, such as a Pod's AppArmor profile. Report the lost field, not its annotation.
		if c.Type == diff.Removed && lostSent && c.Path.HasPrefix(annotations) && !f.sent(c.Path) {
			continue
		}
		owned, d, parts := c.owned && !untouchable, damage{Change: *c.whole, beside: added, situation: situation}, f.partsAt(c.Path)
		if owned && f.hadToOptIn() {
			each(plain, c, damage{Change: *c.whole, situation: situation, owned: true})
		}
		if len(parts) == 0 && !owned {
			// Likewise, skip a server default that went along with a check's field.
			followsLoss := c.Type == diff.Removed && f.manifest.Get(c.Path) == nil && (lostChecked || len(f.partsAt(c.whole.Path)) > 0)
			if !followsLoss {
				each(plain, c, d)
			}
		}
		for _, part := range parts {
			// Owning pod.spec.securityContext does not excuse losing its appArmorProfile. For that, owns must list the full path.
			field, clipped := f.fieldOver(part, c.Path), d
			if f.kind.Sampled {
				field = f.kind.NewerField(lostPart(c, added))
			}
			if owned && (c.Type != diff.Removed || c.named >= len(field)) {
				continue
			}
			if c.Type == diff.Removed && len(field) > len(c.whole.Path) {
				clipped.Path, clipped.Before = field, f.baseline.Get(field)
			}
			each(part.Check, c, clipped)
		}
	}
}

// lostPart is the path that a change removed. In a list without keys, an item whose values all changed
// shows as one removed and one added. Then it is the field that the new item lacks.
func lostPart(c change, added []diff.Change) fieldpath.Path {
	item := c.whole.Path
	anyAddedIn := func(path fieldpath.Path) bool {
		return slices.ContainsFunc(added, func(a diff.Change) bool { return a.Path.HasPrefix(path) })
	}
	if len(c.Path) > len(item) && item[len(item)-1].Kind == fieldpath.IndexStep && anyAddedIn(item) && !anyAddedIn(c.Path[:len(item)+1]) {
		return c.Path[:len(item)+1]
	}
	return item
}

// hadToOptIn says that the profile requires objects to opt in, and that this fixture did not.
func (f *fixture) hadToOptIn() bool {
	return f.standsBy() && (len(f.scenario.OptIn) > 0 || f.evidence.job.Profile.TakesParts())
}

// A damageList has each path once for each check.
type damageList struct {
	of   map[string][]damage
	seen map[[2]string]bool
}

func (l *damageList) add(check string, d damage) {
	if l.of == nil {
		l.of, l.seen = map[string][]damage{}, map[[2]string]bool{}
	}
	if key := [2]string{check, d.Path.String()}; !l.seen[key] {
		l.of[check], l.seen[key] = append(l.of[check], d), true
	}
}

// Damage lists the values of one check that a stored object has lost or changed. Additions do not count.
func Damage(kind fixtures.Kind, sent fixtures.Fixture, check *fixtures.Check, stored map[string]any) []diff.Change {
	part := sent.Parts[slices.IndexFunc(sent.Parts, func(part fixtures.Part) bool { return part.Check == check })]
	places := part.Fields
	if len(places) == 0 {
		for _, value := range part.Values {
			places = append(places, value.Path)
		}
	}
	return slices.DeleteFunc(diff.Objects(sent.Object.Object, stored, kind.ListKeys), func(c diff.Change) bool {
		return c.Type == diff.Added || !slices.ContainsFunc(places, c.Path.Overlaps)
	})
}
