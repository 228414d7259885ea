package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A change is one leaf of a difference.
type change struct {
	diff.Change
	key string
	// whole is the topmost change, of which this is a leaf.
	whole *diff.Change
	// owned says that the leaf lies on an owned path, and named how many of its steps that spells out.
	owned bool
	named int
	// at is the position in the recording of the revision or the write.
	at int
}

var (
	bypassPath = fieldpath.Fields("metadata", "labels", record.BypassLabel)
	namePath   = fieldpath.Fields("metadata", "name")
)

// compare lists how an object of this history differs from what it would be without the tool, but for what the profile declines.
func (f *fixture) compare(h *history, object map[string]any, at int) (changes []change) {
	before, after := f.views(h, object)
	wholes := append(diff.Objects(before, after, f.kind.ListKeys), f.statusChanges(h, object)...)
	if len(wholes) == 0 {
		return nil
	}
	ownedBefore, ownedAfter, storedAlike := f.ownedIn(before), f.ownedIn(after), f.storedAlike(h)
	for i := range wholes {
		whole, owned := &wholes[i], ownedBefore
		if whole.Type == diff.Added {
			owned = ownedAfter
		} else if (h.isCopy() || h.stage == inReadBack) && !f.sent(whole.Path) || storedAlike(whole.Path) {
			// Outside the fixture itself, the tool may well choose what was left to the server's default.
			continue
		}
		for _, leaf := range whole.Leaves(f.kind.ListKeys) {
			c := change{Change: leaf, key: leaf.Path.String(), whole: whole, at: at}
			if named := owned.Above(leaf.Path); len(named) > 0 {
				c.owned, c.named = true, slices.Max(named)
			}
			if !leaf.Path.HasPrefix(bypassPath) && (!f.Generated || !leaf.Path.HasPrefix(namePath)) && (c.Type == diff.Added || !f.declines(leaf.Path)) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// isCopy says that the object has a part of the fixture, and is not the fixture.
func (h *history) isCopy() bool { return h.stage == inChild || h.stage == inUnlisted }

// declines says that a path lies in a field that the profile lists as unsupported.
func (f *fixture) declines(path fieldpath.Path) bool {
	return plan.Declining(f.declined, path) != nil
}

// ownedIn has, for each owned place of an object, the number of steps that its pattern spells out.
func (f *fixture) ownedIn(object map[string]any) *fieldpath.Tree[int] {
	var owned fieldpath.Tree[int]
	for _, pattern := range f.owns {
		// A wildcard at the end names no field.
		named := len(pattern)
		for named > 0 && strings.Contains(pattern[named-1].Name, "*") {
			named--
		}
		for _, match := range fieldpath.Find(object, pattern, f.kind.ListKeys) {
			owned.Add(match.Path, named)
		}
	}
	return &owned
}

// sent says whether the fixture has a value at a path, as opposed to the server's default. A list's second key may be one.
func (f *fixture) sent(path fieldpath.Path) bool {
	path = slices.Clone(path)
	for i := range path {
		path[i].Keys = path[i].Keys[:min(1, len(path[i].Keys))]
	}
	return f.manifest.Get(path) != nil
}

// storedAlike tells where the server makes the same of a filter's output as of its input, as of 0.5 and 500m.
func (f *fixture) storedAlike(h *history) func(fieldpath.Path) bool {
	if h.stage != inOutput || f.readBack == nil {
		return func(fieldpath.Path) bool { return false }
	}
	stored := fieldpath.Finder{Object: f.readBack.latest()}
	return func(path fieldpath.Path) bool { return diff.Equal(f.baseline.Get(path), stored.Get(path)) }
}

// views gives the two sides of a comparison, both in the shape of the fixture's kind.
func (f *fixture) views(h *history, object map[string]any) (before, after map[string]any) {
	switch h.stage {
	case inOutput:
		return f.manifest.Object, object
	case inResource:
		here := f.kind.PodSpec()
		return excerpt(f.manifest.Object, here, here), excerpt(object, f.PodSpec, here)
	case inChild, inUnlisted:
		if !f.sharesPartWith(h.kind) {
			return nil, nil // such as the Service beside an operator's StatefulSet
		}
		here, there := f.shared(h.kind)
		return excerpt(f.baseline.Object, here, here), excerpt(object, there, here)
	}
	return f.baseline.Object, object
}

// sharesPartWith says that an object of a kind can hold what the fixture does: its pod, or else its spec.
func (f *fixture) sharesPartWith(kind fixtures.Kind) bool {
	return kind.HasPod && f.kind.HasPod || kind.Name == f.kind.Name
}

// shared is the part that a child takes from the fixture: where it lies in each.
func (f *fixture) shared(child fixtures.Kind) (here, there fieldpath.Path) {
	spec := fieldpath.Fields("spec")
	switch {
	case len(f.kind.JobPath) > 0 && child.HasJob && len(child.JobPath) == 0:
		return f.kind.JobPath.With(spec...), spec
	case !f.kind.HasPod:
		return spec, spec
	}
	return f.kind.PodSpec(), child.PodSpec()
}

// excerpt makes an object that has, at to, what object has at from. It keeps
// the UID, by which the diff knows that the server assigned some values anew.
func excerpt(object map[string]any, from, to fieldpath.Path) map[string]any {
	uid := fieldpath.Fields("metadata", "uid")
	view := map[string]any{}
	fieldpath.Set(view, uid, fieldpath.Get(object, uid))
	fieldpath.Set(view, to, fieldpath.Get(object, from))
	return view
}

// isEmpty: a typed round trip leaves such values behind without meaning to.
func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	return value == nil || isMap && len(fields) == 0
}

// isZero adds the values that a server does not store, as it takes them for unset.
func isZero(value any) bool {
	items, isList := value.([]any)
	return isEmpty(value) || isList && len(items) == 0 || value == "" || value == false || diff.Equal(value, int64(0))
}
