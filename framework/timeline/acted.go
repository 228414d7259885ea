package timeline

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// toolActed looks for proof that the tool did its job on this very object.
func (f *fixtureLog) toolActed(fixture *Fixture) bool {
	switch {
	case !f.hasMark(record.Triggered) || fixture.Baseline == nil:
		return false
	case f.Deployed:
		return f.wasDeployed()
	case f.Family.OptedOut || f.Validated:
		return f.wasLetThrough(fixture)
	case f.missingContainer() != nil || f.missingChild(fixture) != nil:
		return false
	}
	didSomething := len(f.profile.ChildRules) > 0 || slices.ContainsFunc(fixture.Writes, f.changedWhatItOwns)
	if len(f.profile.ActedWhen) == 0 {
		return didSomething
	}
	first := slices.IndexFunc(fixture.Writes, fixture.meetsActedWhen)
	return first >= 0 && (didSomething || fixture.Writes[first].Actor == Tool)
}

// wasLetThrough is the proof for a tool that should change nothing: it saw the object, and that was stored.
func (f *fixtureLog) wasLetThrough(fixture *Fixture) bool {
	isStored := slices.ContainsFunc(fixture.Writes, func(write *Write) bool { return write.Stored != nil })
	calls := f.self.calls
	if f.Places != nil {
		calls = f.controlledCalls() // the Pod is in a Deployment
	}
	wasAdmitted := slices.ContainsFunc(calls, func(made call) bool {
		isForThisCase := strings.EqualFold(made.Operation, f.Family.Operation) && (made.Subresource == "" || f.WithStatus)
		return made.Allowed && made.Error == "" && isForThisCase
	})
	return isStored && (f.Filtered || wasAdmitted)
}

// missingChild finds the first of the profile's children that the tool has not written.
func (f *fixtureLog) missingChild(fixture *Fixture) *ChildRule {
	for _, rule := range f.profile.ChildRules {
		if !f.wroteChild(fixture, rule) {
			return rule
		}
	}
	return nil
}

// wroteChild says that the tool wrote a child and, in an operator's update case, brought it up to date.
func (f *fixtureLog) wroteChild(fixture *Fixture, rule *ChildRule) bool {
	mustShowUpdate := f.Places != nil && f.Family.Operation == plan.Update && f.Situation == ""
	return slices.ContainsFunc(fixture.Writes, func(write *Write) bool {
		if write.Actor != Tool || write.Target.ChildRule != rule || write.Stored == nil || write.ChangedNothing() {
			return false
		}
		if !mustShowUpdate || len(write.Target.Parts) == 0 {
			return true
		}
		return len(fixture.Edits) > 0 && showsUpdate(write, fixture.Edits[0])
	})
}

func showsUpdate(write *Write, update Edit) bool {
	if !write.Target.Takes(update.Path) {
		return true
	}
	if diff.Equal(fieldpath.Get(write.Target.View(write.Stored), update.Path), update.To) {
		return true
	}
	// The tool may add to the value, as a mirror does to an image.
	return slices.ContainsFunc(write.Changes(), func(change Change) bool {
		text, _ := change.After.(string)
		return strings.Contains(text, fixtures.UpdateMark)
	})
}

// changedWhatItOwns says that a write of the tool's changed the fixture or its Pods under owns or, with no owns, anywhere.
func (f *fixtureLog) changedWhatItOwns(write *Write) bool {
	if write.Actor != Tool || !write.Target.IsFixtureOrItsPods() || write.Stored == nil {
		return false
	}
	if write.Target.Role == Controlled && !f.isHandledThroughPods() {
		return false
	}
	changes, after := write.Changes(), write.product()
	if write.Channel == FilterOutput {
		// A filter has done its job even if this server drops what it added.
		changes = leavesOf(diff.Objects(f.manifest(), after, f.kind.ListKeys), f.kind)
	}
	owned := Matching(write.Target.InView(f.profile.Owned), f.kind, write.Expected, write.Target.View(after))
	return slices.ContainsFunc(changes, func(change Change) bool {
		if IsEmpty(change.Before) && IsEmpty(change.After) {
			return false
		}
		isLearned := f.profile.LearnsOwns && change.Type != diff.Removed
		return isLearned || len(owned.Above(change.Path)) > 0
	})
}

// Matching finds the places in some objects that patterns name.
// Each holds the length of its pattern without trailing wildcards, since those name no field.
func Matching(patterns []fieldpath.Path, kind fixtures.Kind, objects ...Object) *fieldpath.Tree[int] {
	var places fieldpath.Tree[int]
	for _, pattern := range patterns {
		named := len(pattern)
		for named > 0 && strings.Contains(pattern[named-1].Name, "*") {
			named--
		}
		for _, object := range objects {
			for _, match := range fieldpath.Find(object, pattern, kind.ListKeys) {
				places.Add(match.Path, named)
			}
		}
	}
	return &places
}

// missingContainer finds a container that a child lacks, although parts of the fixture should go into it.
func (f *fixtureLog) missingContainer() fieldpath.Path {
	for _, child := range f.children {
		if len(child.revisions) == 0 {
			continue
		}
		for _, part := range f.partsIn(child) {
			if lacksContainer(child.lastRevision().object(), part) && fieldpath.Get(f.manifest(), fixtures.ContainerOf(part.From)) != nil {
				return fixtures.ContainerOf(part.To)
			}
		}
	}
	return nil
}
