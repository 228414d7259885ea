package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// ownership has the places of one object that are the tool's to change.
type ownership struct {
	// written are under the profile's owns. Each holds how many steps of its path the profile spells out.
	written *fieldpath.Tree[int]
	// learned are those that the tool also changes on the plain fixture.
	learned *fieldpath.Tree[int]
}

func (o ownership) covers(path fieldpath.Path) bool {
	return len(o.written.Above(path)) > 0 || len(o.learned.Above(path)) > 0
}

// allowsLoss says that the profile's owns lets a leaf be removed. A learned path never does.
// If the leaf is in a protected field, owns must spell out that field's path: a parent's is not enough.
// If protected is empty, any path above the leaf will do.
func (o ownership) allowsLoss(leaf, protected fieldpath.Path) bool {
	return slices.ContainsFunc(o.written.Above(leaf), func(depth int) bool { return depth >= len(protected) })
}

func (w *writeContext) findOwnership() ownership {
	written := w.trial.Profile.Owned
	if w.kind.Name != w.trial.Kind.Name {
		written, _ = timeline.ResolvePaths(w.kind, w.trial.Profile.Owns) // they were resolved once already
	}
	written = slices.Concat(w.write.Target.InView(written), w.write.Target.Owns())
	var learned []fieldpath.Path
	for _, path := range w.trial.judge.learned[variantAndKind{w.trial.Family.Variant, w.trial.Family.Kind}] {
		learned = append(learned, w.kind.Places(path.Pattern)...)
	}
	return ownership{
		written: timeline.Matching(written, w.kind, w.expected.Object, w.after.Object),
		learned: timeline.Matching(learned, w.kind, w.expected.Object, w.after.Object),
	}
}

// isOwned excuses any change under owns. A loss takes more: owning securityContext does not excuse losing its
// appArmorProfile. The profile must name that field, or the tool must have replaced the list item around it.
func isOwned(c change) bool {
	owned := c.ownership()
	if c.isOptedOut() || !owned.covers(c.Path) {
		return false
	}
	if c.Type != diff.Removed {
		return true
	}
	if owned.allowsLoss(c.Path, c.testedField()) {
		return true
	}
	// If the list is a new field itself, the loss of its items is no sign that the tool meant to replace them.
	item := enclosingItem(c.Path)
	ownsItem := item != nil && owned.allowsLoss(item, c.kind.NewerField(item))
	// In a sample any field may be new, so there are no old ones to compare with.
	return ownsItem && !c.kind.Sampled && c.replacedItem(item)
}

// enclosingItem is the outermost list item on a path, or nil.
func enclosingItem(path fieldpath.Path) fieldpath.Path {
	at := slices.IndexFunc(path, func(step fieldpath.Step) bool { return step.Kind != fieldpath.FieldStep })
	if at < 0 {
		return nil
	}
	return path[:at+1]
}

// unaskedChanges finds the tool's job, done to an object that did not opt in.
func unaskedChanges(t *trial) (violations []Violation) {
	if t.Consent != timeline.NotOptedIn {
		return nil
	}
	for _, write := range t.ToolWrites() {
		if write.Rejection != nil || write.Target.Role != timeline.TheFixture {
			continue
		}
		for _, c := range t.changesOf(write) {
			isReal := !timeline.IsEmpty(c.Before) || !timeline.IsEmpty(c.After)
			if isReal && c.ownership().covers(c.Path) {
				violation := c.violation(t.plainCheck())
				violation.Reason, violation.Warning = result.Unasked, true
				violations = append(violations, violation)
			}
		}
	}
	return violations
}

// unaskedDeletion is the only deletion that is a fault. A tool may delete what opted in.
func unaskedDeletion(t *trial) []Violation {
	if t.Consent == timeline.OptedIn || t.Deletion == nil || t.Deletion.By != timeline.Tool {
		return nil
	}
	violation := t.violation(t.plainCheck())
	violation.Reason, violation.clarity = result.Unasked, inferred
	return []Violation{violation}
}
