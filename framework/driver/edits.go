package driver

import (
	"context"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver/wait"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The owner edits the new fields of the batches. Where the tool copies a fixture, the copy must follow.

// editable lists the batches that the tool has handled, and that have new fields.
func (s *Scenario) editable() []*Fixture {
	return s.gather(func(family *family) []*Fixture {
		if s.Profile.RunsOnManifests() || !s.isEdited(family) || !family.control.isHandled() {
			return nil
		}
		return those(family.batches, func(f *Fixture) bool {
			return f.isHandled() && !f.fellBehind && slices.ContainsFunc(f.checks, isForEverySituation)
		})
	})
}

// EditControls changes old fields. That shows whether the tool follows edits, and whether its webhook allows any.
func (s *Scenario) EditControls() {
	controls := s.gather(func(family *family) []*Fixture {
		control := family.control
		if s.Profile.RunsOnManifests() || !s.isEdited(family) || !control.isHandled() {
			return nil
		}
		if !control.kind.FixedPod && !control.kind.Sampled {
			s.canArise(result.Edited)
		}
		if !control.hasChildren() && len(s.running.tool.Webhooks) == 0 {
			return nil
		}
		return []*Fixture{control}
	})
	s.do(controls, (*Fixture).editAsControl)
	longHope := wait.For{Patience: s.longHope()}

	// Some operators look for a change only in a few fields, such as the image.
	toNudge := those(s.awaitFor(longHope, controls, (*Fixture).awaitsLastEdit), func(f *Fixture) bool { return f.Places != nil })
	for _, control := range toNudge {
		control.family.needsNudge = true
	}
	s.do(toNudge, func(f *Fixture, ctx context.Context) error { return f.editAndTrigger(ctx, nil) })
	s.awaitFor(longHope, toNudge, (*Fixture).awaitsLastEdit)
}

func (f *Fixture) editAsControl(ctx context.Context) error {
	f.enter(result.Edited)
	return f.editAndTrigger(ctx, f.nextControlEdits())
}

func (f *Fixture) nextControlEdits() []fixtures.Edit {
	f.controlEdits++
	return fixtures.ControlEdits(f.kind, f.built.Object, f.controlEdits)
}

// awaitsLastEdit says that a control has children, and that none has got its last edit.
func (f *Fixture) awaitsLastEdit() bool {
	if !f.hasChildren() || f.progress().Halted {
		return false
	}
	history := f.history()
	return !slices.ContainsFunc(history.Profile.ChildRules, func(rule *timeline.ChildRule) bool {
		return history.Propagation(len(history.Phases)-1, rule).Arrived
	})
}

// EditNewestFields changes the sleep hook and nothing else, and then the fields that only the newest library knows.
// A tool that compares old structs sees no change. Older and older fields follow, until the tool notices one.
func (s *Scenario) EditNewestFields() {
	searching := those(s.editable(), func(f *Fixture) bool { return f.family.control.followsEdits() && !f.family.needsNudge })
	all := searching
	groups, unnoticed := map[*Fixture][][]fixtures.Edit{}, map[*Fixture][]fixtures.Edit{}
	for _, f := range all {
		groups[f] = fixtures.SleepThenNewest(f.kind, f.changes())
	}
	for round := 0; len(searching) > 0 && s.isRunning(); round++ {
		searching = those(searching, func(f *Fixture) bool { return round < len(groups[f]) })
		s.do(searching, func(f *Fixture, ctx context.Context) error {
			if round == 0 {
				f.enter(result.Edited)
			}
			return f.editAndTrigger(ctx, groups[f][round])
		})
		behind := s.hopeFor(searching, (*Fixture).isBehind)
		for _, f := range behind {
			unnoticed[f] = append(unnoticed[f], groups[f][round]...)
		}
		searching = those(searching, func(f *Fixture) bool { return slices.Contains(behind, f) || groups[f][round][0].IsOfSleep() })
	}

	// The edit that the tool did notice has brought the earlier ones along. So those are now undone, with nothing else.
	doubtful := those(all, func(f *Fixture) bool { return len(unnoticed[f]) > 0 })
	s.do(those(doubtful, func(f *Fixture) bool { return !f.isBehind() }), func(f *Fixture, ctx context.Context) error {
		f.enter(result.Edited)
		return f.editAndTrigger(ctx, undone(unnoticed[f]))
	})
	s.awaitChildren(doubtful)
}

func undone(edits []fixtures.Edit) (back []fixtures.Edit) {
	for _, edit := range edits {
		back = append(back, fixtures.Edit{Path: edit.Path, From: edit.To, To: edit.From})
	}
	return back
}

// EditNewFields changes all new fields that are still as they were, and waits until the tool is quiet.
func (s *Scenario) EditNewFields() {
	edited := those(s.editable(), func(f *Fixture) bool { return len(f.changes())+len(f.profile.Trigger) > 0 })
	s.do(edited, func(f *Fixture, ctx context.Context) error {
		f.enter(result.Edited)
		return f.editAndTrigger(ctx, f.changes())
	})
	s.awaitChildren(edited)
	s.awaitQuiet()
}

// RemoveNewFields takes them out of the batches.
func (s *Scenario) RemoveNewFields() {
	s.losingFields = those(s.editable(), func(f *Fixture) bool { return len(f.removals()) > 0 })
	s.do(s.losingFields, func(f *Fixture, ctx context.Context) error {
		f.wasDenied = f.progress().Rejected
		f.enter(result.Edited)
		return f.editAndTrigger(ctx, f.removals())
	})
}

func (f *Fixture) changes() []fixtures.Edit {
	changes, _ := fixtures.Edits(f.kind, f.built.Object)
	return changes
}

func (f *Fixture) removals() []fixtures.Edit {
	_, removals := fixtures.Edits(f.kind, f.built.Object)
	for i := range removals {
		removals[i].From = nil // whichever value it has by now
	}
	return removals
}

// awaitChildren waits until the children have the last edit, if the control's children got theirs.
func (s *Scenario) awaitChildren(edited []*Fixture) {
	// The tool may have answered the trigger from a cache that lacked the edit.
	behind := s.hopeFor(edited, (*Fixture).isBehind)
	s.do(those(behind, func(f *Fixture) bool { return len(f.profile.Trigger) > 0 && !f.isActing.Load() }), (*Fixture).trigger)

	overdue := s.await(behind, (*Fixture).isBehind)

	// That is no skew if the tool has stopped following edits of old fields too.
	controls := those(s.fixtures, func(control *Fixture) bool {
		return slices.ContainsFunc(overdue, func(f *Fixture) bool { return f.family.control == control })
	})
	s.do(controls, (*Fixture).editAsControl)
	unfollowed := s.await(controls, (*Fixture).awaitsLastEdit)
	for _, f := range overdue {
		f.fellBehind = true
		if control := f.family.control; s.isRunning() && !slices.Contains(unfollowed, control) && !control.progress().Halted {
			f.mark(record.Overdue, "")
		}
	}
}

// isBehind says that a child lacks an edit of the current phase.
func (f *Fixture) isBehind() bool {
	now := f.progress()
	if now.Halted || now.Rejected || len(f.profile.Children) == 0 {
		return false
	}
	history := f.history()
	return len(history.StaleValues(len(history.Phases)-1, f.family.control.history())) > 0
}

func (f *Fixture) hasChildren() bool {
	return len(f.profile.Children) > 0 && len(f.history().Children) > 0
}

func (f *Fixture) followsEdits() bool {
	for i := range f.profile.Children {
		if f.history().FollowsEdits(i) {
			return true
		}
	}
	return false
}

// TryDeniedEditsOnOldFields repeats the edits that a webhook denied, on old fields in the same places.
// If it denies those too, that is its policy.
func (s *Scenario) TryDeniedEditsOnOldFields() {
	wasDenied := func(f *Fixture) bool { return f.situation == result.Edited && (f.wasDenied || f.progress().Rejected) }
	var twins []*Fixture
	for _, family := range s.activeFamilies() {
		twin := &Fixture{Fixture: record.Fixture{Situation: result.Created}, blueprint: blueprint{hasOldFields: true}, family: family}
		if len(s.running.tool.Webhooks) > 0 && slices.ContainsFunc(family.batches, wasDenied) && s.enrolOne(twin) {
			twins = append(twins, twin)
		}
	}
	s.do(twins, func(f *Fixture, ctx context.Context) error {
		if err := f.createAndTrigger(ctx); err != nil {
			return err
		}
		changes, removals := fixtures.AddOldFields(f.kind, f.built.DeepCopy().Object)
		for _, edits := range [][]fixtures.Edit{changes, removals} {
			f.enter(result.Edited)
			_ = f.edit(ctx, edits) // a denial is on record
		}
		return nil
	})
	s.awaitQuiet()
}
