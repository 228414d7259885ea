package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A change is one leaf of a difference.
type change struct {
	diff.Change
	key string
	// whole is the topmost change, of which this is a leaf.
	whole *diff.Change
	// owned says that the leaf is under owns. named is the length of that pattern, without trailing wildcards.
	owned bool
	named int
	// at is the position in the recording of the revision or the write.
	at int
}

var (
	bypassPath = fieldpath.Fields("metadata", "labels", record.BypassLabel)
	namePath   = fieldpath.Fields("metadata", "name")
)

// compare lists how an object differs from what it would be without the tool. It skips losses and changes in unsupported fields.
func (f *fixture) compare(h *history, object map[string]any, at int) (changes []change) {
	before, after := f.views(h, object)
	wholes := append(diff.Objects(before, after, f.kind.ListKeys), f.statusChanges(h, object)...)
	if len(wholes) == 0 {
		return nil
	}
	ownedBefore, ownedAfter, storedAlike := f.ownedIn(before, h.ownsToo()...), f.ownedIn(after, h.ownsToo()...), f.storedAlike(h)
	for i := range wholes {
		whole, owned := &wholes[i], ownedBefore
		if whole.Type == diff.Added {
			owned = ownedAfter
		} else if (h.isCopy() || h.stage == inReadBack) && !f.sent(whole.Path) || storedAlike(whole.Path) {
			// In a child or a filter's output, the tool may set a value that the fixture left to the server's default.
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

// isCopy says that this is not the fixture, but another object that may hold parts of it.
func (h *history) isCopy() bool { return h.stage == inChild || h.stage == inUnlisted }

// ownsToo is what the tool may change in this child, and in no other object.
func (h *history) ownsToo() []fieldpath.Path {
	if h.rule == nil {
		return nil
	}
	return h.rule.owns
}

// declines says that a path lies in a field that the profile lists as unsupported.
func (f *fixture) declines(path fieldpath.Path) bool {
	return plan.Declining(f.declined, path) != nil
}

// ownedIn finds the paths of an object that are under owns. Each maps to the length of its pattern, without trailing wildcards.
func (f *fixture) ownedIn(object map[string]any, more ...fieldpath.Path) *fieldpath.Tree[int] {
	var owned fieldpath.Tree[int]
	for _, pattern := range slices.Concat(f.owns, more) {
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

// sent says whether the manifest set a path, as opposed to the server defaulting it.
// It matches list items by their first key only, since the second, such as a port's protocol, may be a default.
func (f *fixture) sent(path fieldpath.Path) bool {
	path = slices.Clone(path)
	for i := range path {
		path[i].Keys = path[i].Keys[:min(1, len(path[i].Keys))]
	}
	return f.manifest.Get(path) != nil
}

// storedAlike tells whether the server stores the same value from a filter's output as from its input, as with 0.5 and 500m.
func (f *fixture) storedAlike(h *history) func(fieldpath.Path) bool {
	if h.stage != inOutput || f.readBack == nil {
		return func(fieldpath.Path) bool { return false }
	}
	stored := fieldpath.Finder{Object: f.readBack.latest()}
	return func(path fieldpath.Path) bool { return diff.Equal(f.baseline.Get(path), stored.Get(path)) }
}

// isEmpty matches null and {}, which typed structs add by accident.
func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	return value == nil || isMap && len(fields) == 0
}

// isZero also matches [], "", false and 0, which the server usually treats as unset.
func isZero(value any) bool {
	items, isList := value.([]any)
	return isEmpty(value) || isList && len(items) == 0 || value == "" || value == false || diff.Equal(value, int64(0))
}
