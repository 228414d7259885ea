package judge

import (
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// changeExemptions are the reasons for which the tool may remove or change a value that someone else put there.
// Two more are in package diff: the server takes the values as equal, or manages the value itself.
var changeExemptions = []exemption[change]{
	{"the profile lists the field as unsupported", isUnsupported},
	{"the profile owns the value", isOwned},
	{"the owner asked for that very value, or left it open", matchesAVersionOfTheFixture},
	{"the server derives the value from one that was lost too", followsFromAnotherLoss},
	{"the object is being deleted, and keeps its new fields", isWindingDown},
	{"the value is none of the fixture's own, and old fields fare no better", isNoSkew},
	{"the tool sets up its own container as it likes", isToolsChoiceForOwnContainer},
	{"the value is no part of the test", isScaffolding},
	{"the control is a copy of a sample, which is judged itself", repeatsASample},
}

// damagedValues is the central rule: a write of the tool may not remove or change a value that someone else put there.
func damagedValues(t *trial) (violations []Violation) {
	for _, write := range t.ToolWrites() {
		if write.Rejection == nil {
			violations = append(violations, t.damageBy(write)...)
		}
	}
	return violations
}

// damagedUnrelatedObjects applies the same rule to the objects of no fixture. Each family's profile has its say.
func damagedUnrelatedObjects(j *Judge) (violations []Violation) {
	for control, write := range j.unrelatedWrites() {
		if write.Rejection == nil {
			violations = append(violations, control.damageBy(write)...)
		}
	}
	return violations
}

// damageBy lists the forbidden changes of one write, each with the check that it fails.
func (t *trial) damageBy(write *timeline.Write) (violations []Violation) {
	for _, c := range t.changesOf(write) {
		if !c.isHarm() || isExempt(changeExemptions, c) {
			continue
		}
		for _, blamed := range c.blame() {
			violation := c.violation(blamed.check)
			violation.Change, violation.Gated = blamed.change, blamed.gated
			violations = append(violations, violation)
		}
	}
	return violations
}

// A change is one leaf that a write changed, with all that an exemption may look at.
type change struct {
	timeline.Change
	*writeContext
}

// A writeContext is what the changes of one write share.
type writeContext struct {
	trial *trial
	write *timeline.Write
	// kind is the one whose paths the changes have.
	kind            fixtures.Kind
	expected, after *fieldpath.Finder

	// These only save work.
	ownership     func() ownership
	versions      func() []*fieldpath.Finder
	lostSentValue func() bool
}

// changesOf lists a write's changes, before any exemption.
func (t *trial) changesOf(write *timeline.Write) []change {
	leaves := write.Changes()
	if len(leaves) == 0 {
		return nil
	}
	context := &writeContext{
		trial: t, write: write, kind: write.Target.ViewKind,
		expected: &fieldpath.Finder{Object: write.Expected},
		after:    &fieldpath.Finder{Object: write.Target.View(write.After())},
	}
	changes := make([]change, len(leaves))
	for i, leaf := range leaves {
		changes[i] = change{leaf, context}
	}
	context.ownership = sync.OnceValue(context.findOwnership)
	context.versions = sync.OnceValue(func() (versions []*fieldpath.Finder) {
		for _, version := range t.Versions(write.Position) {
			versions = append(versions, &fieldpath.Finder{Object: version})
		}
		return versions
	})
	context.lostSentValue = sync.OnceValue(func() bool {
		return slices.ContainsFunc(changes, func(c change) bool { return c.Type == diff.Removed && t.wasSent(c.Path) })
	})
	return changes
}

// isHarm is false for an addition, except to an object whose owner opted out. That must not change at all.
func (c change) isHarm() bool {
	if c.Type != diff.Added {
		return true
	}
	return c.isOptedOut() && !timeline.IsEmpty(c.After)
}

func (c change) isOptedOut() bool {
	return c.trial.Consent == timeline.OptedOut && c.write.Target.Role == timeline.TheFixture
}

// isFixturesOwn says that the value is one that the fixture is there to test, in an object that must have all of those.
func (c change) isFixturesOwn() bool {
	inFixture := c.trial.baseline.Get(c.Path) != nil || c.trial.wasSent(c.Path)
	switch target := c.write.Target; target.Role {
	case timeline.TheFixture:
		wasEdited := slices.ContainsFunc(c.trial.Edits, func(edit timeline.Edit) bool { return c.Path.HasPrefix(edit.Path) })
		return inFixture || wasEdited || c.isOptedOut()
	case timeline.CustomResource, timeline.Child, timeline.Controlled:
		return inFixture && target.Takes(c.Path)
	}
	return false
}

func (c change) violation(check string) Violation {
	violation := c.trial.violation(check)
	violation.Situation, violation.Write, violation.Target = c.write.Situation, c.write, c.write.Target
	violation.Change, violation.Reason = c.Whole, result.Changed
	if c.Type == diff.Removed {
		violation.Reason = result.Lost
	}
	if c.write.Target.Role == timeline.CustomResource {
		violation.clarity = atTheSource
	}
	return violation
}

func isUnsupported(c change) bool {
	declined := c.trial.Profile.Unsupported
	if c.kind.Name != c.trial.Kind.Name {
		declined = c.trial.judge.job.DeclinedFields(c.trial.Family.Variant, c.kind)
	}
	return c.Type != diff.Added && plan.Declining(declined, c.Path) != nil
}

// matchesAVersionOfTheFixture is for a child or a copy. That may be made from any version so far, since the
// tool's cache may lag. And where a version has no value, the tool may choose one.
func matchesAVersionOfTheFixture(c change) bool {
	if !c.write.Target.IsMadeFromFixture() || !c.write.Target.Takes(c.Path) || c.trial.baseline.Get(c.Path) == nil {
		return false
	}
	return slices.ContainsFunc(c.versions(), func(version *fieldpath.Finder) bool {
		value := timeline.ValueAt(version, c.Path)
		return value == nil || c.Type == diff.Changed && diff.Equal(value, c.After)
	})
}

// followsFromAnotherLoss spares a default inside a lost field, and the annotation that the server makes of a
// Pod's AppArmor profile. The field itself is reported.
func followsFromAnotherLoss(c change) bool {
	isServers := c.trial.baseline.Get(c.Path) != nil && !c.trial.wasSent(c.Path)
	return c.Type == diff.Removed && isServers && c.lostSentValue()
}

var deletionTimestamp = fieldpath.Fields("metadata", "deletionTimestamp")

// isWindingDown excuses any change to an old field during deletion, even to another controller's finalizer.
func isWindingDown(c change) bool {
	isTerminating := fieldpath.Get(c.write.Before, deletionTimestamp) != nil
	isOwnersDeletion := c.write.Situation == result.Deleted && c.write.Target.Role != timeline.Copy
	losesNewField := c.Type == diff.Removed && c.kind.NewerField(c.Path) != nil
	return (isTerminating || isOwnersDeletion) && !losesNewField
}

// isNoSkew is for wherever the tool may be acting on purpose: in a copy, in another object, or on what a step added.
func isNoSkew(c change) bool { return !c.isFixturesOwn() && !c.isSkew() }

func isScaffolding(c change) bool {
	return slices.ContainsFunc(c.trial.Scaffolding, c.Path.HasPrefix)
}

// repeatsASample is false of what another manager added to a child, since no other fixture has that.
func repeatsASample(c change) bool {
	isCoManagedChild := c.write.Target.Role == timeline.Child && c.write.Situation == result.CoManaged
	return c.trial.Kind.Sampled && c.trial.IsPlain() && c.write.Target.Role != timeline.Other && !isCoManagedChild
}
