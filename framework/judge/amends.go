package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// amends says whether the tool made up for a refused write: whether later writes stored some, or all, of its changes.
// Writing the error onto the object does not count.
type amends struct {
	some, all bool
	// meant are the changes that the refused write asked for. tried are the revisions already searched for them.
	meant []diff.Change
	tried map[*revision]bool
}

// base is the index of the revision that a write was made to, or -1.
func (w *write) base() int {
	h := w.history
	if index, seen := h.indexOf[w.Meta.ResourceVersion]; seen {
		return index
	}
	// The answer to the tool's last write may have come before the watch showed it.
	index := h.before(w.at)
	for index+1 < len(h.revisions) && slices.ContainsFunc(h.answered[h.revisions[index+1].version], func(other *write) bool { return other.at < w.at }) {
		index++
	}
	return index
}

// wanted is the object that a write asked for. It is nil for a subresource such as status or scale, which cannot change the pod.
func (w *write) wanted() map[string]any {
	if w.Subresource != "" && w.Subresource != "resize" && w.Subresource != "ephemeralcontainers" {
		return nil
	}
	object, _ := replay.Request(w.history.object(max(w.base(), min(0, len(w.history.revisions)-1))), w.Request)
	return object
}

func (f *fixture) amendsFor(refused *write) *amends {
	a, h := refused.amends, refused.history
	if a == nil {
		a = &amends{meant: f.meantBy(refused), tried: map[*revision]bool{}}
	}
	// Cache the answer only once the watch has shown the object. Before that, meant cannot be worked out.
	if len(h.revisions) > 0 {
		refused.amends = a
	}
	for _, other := range slices.Concat([]*history{f.self}, f.children, f.related) {
		// A refused create with generateName has no name, so match objects by its prefix.
		if a.all || other != h && (refused.Name != "" || other.kind.Name != h.kind.Name || !strings.HasPrefix(other.name, h.name)) {
			continue
		}
		for version, writes := range other.answered {
			index, seen := other.indexOf[version]
			switch last := writes[len(writes)-1]; {
			case last.at < refused.at || f.turnAt(writes[0].at) != f.turnAt(refused.at) && writes[0].at > refused.at:
			case len(a.meant) == 0:
				// With no changes to look for, it is enough that the same sort of request succeeded later.
				a.all = a.all || last.Subresource == refused.Subresource && (last.Verb == refused.Verb || refused.base() < 0)
			case !seen:
				a.all = a.all || other.removed
			case other.removed && index == len(other.revisions)-1 && record.MetaOf(other.revisions[index].text).DeletionTimestamp != "" && last.wanted() != nil:
				// The write that removes the last finalizer is never stored, and is answered with the revision before it.
				a.search(&fieldpath.Finder{Object: last.wanted()})
			case !a.tried[other.revisions[index]]:
				a.tried[other.revisions[index]] = true
				a.search(&fieldpath.Finder{Object: other.object(index)})
			}
		}
	}
	a.some = a.some || a.all
	return a
}

// search counts a change as made if the value is no longer the old one.
// It cannot compare with the new one, since a timestamp differs on each try.
func (a *amends) search(stored *fieldpath.Finder) {
	done := 0
	for _, c := range a.meant {
		if !diff.Equal(stored.Get(c.Path), c.Before) {
			done++
		}
	}
	a.some, a.all = a.some || done > 0, a.all || done == len(a.meant)
}

// meantBy lists the changes that an update made on purpose.
// It skips removals, except of finalizers, and the zero values that typed structs add.
func (f *fixture) meantBy(w *write) (meant []diff.Change) {
	h, wanted := w.history, w.wanted()
	if wanted == nil || w.base() < 0 || w.Verb == "create" {
		return nil
	}
	before := h.object(w.base())
	for _, whole := range diff.Objects(before, wanted, h.kind.ListKeys) {
		for _, c := range whole.Leaves(h.kind.ListKeys) {
			isFinalizer := c.Path.HasPrefix(fieldpath.Fields("metadata", "finalizers"))
			if c.Type == diff.Removed && isFinalizer || c.Type != diff.Removed && c.Type != diff.Moved && !isZero(c.After) && len(c.Path) > 1 {
				meant = append(meant, c)
			}
		}
	}
	return meant
}
