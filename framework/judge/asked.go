package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// An ownStep is a write by kubeskew: where in the recording it began and ended, and the resource version that it left.
type ownStep struct {
	began, at int
	version   uint64
}

// An edit is a value that we changed or removed, as the fixture's owner.
type edit struct {
	fixtures.Edit
	ownStep
	// turn is nil for the edit in an operator's update case.
	turn *turn
}

// noteOwnWrite remembers what kubeskew's step wrote, so that the tool is not blamed for it.
func (f *fixture) noteOwnWrite(step *record.Step) {
	own := ownStep{step.Began, f.evidence.events, record.VersionNumber(step.Version)}
	if step.Opaque {
		f.programs, f.deletedByUs = append(f.programs, own), f.deletedByUs || step.Deleted && !f.self.deletedByTool
	} else if _, known := f.ownSteps[step.Version]; step.Version != "" && !known {
		f.ownSteps[step.Version] = own
	}
	if step.Asked != nil {
		for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: step.Asked.Object()}, f.kind.ListKeys) {
			f.asked[leaf.Path.String()] = append(f.asked[leaf.Path.String()], leaf.Value)
		}
	}
	for _, one := range step.Edits {
		if len(one.Path) > 0 {
			f.edits = append(f.edits, &edit{one, own, f.turnAt(step.Began)})
		}
	}
}

// byProgram says that a revision appeared while one of the profile's exec steps ran.
func (f *fixture) byProgram(rev *revision) bool {
	return slices.ContainsFunc(f.programs, func(step ownStep) bool {
		return step.began <= rev.at && (record.VersionNumber(rev.version) <= step.version || step.version == 0)
	})
}

// weAsked says that kubeskew asked for a change, in a step of the profile or in an edit.
func (f *fixture) weAsked(c change) bool { return f.profileAsked(c) || f.weEdited(c) }

func (f *fixture) profileAsked(c change) bool {
	if c.Type != diff.Removed {
		return slices.ContainsFunc(f.asked[c.key], func(value any) bool { return diff.Equal(value, c.After) })
	}
	// In a merge patch, null removes.
	for depth := len(c.Path); depth > 0 && len(f.asked) > 0; depth-- {
		if slices.Contains(f.asked[c.Path[:depth].String()], nil) {
			return true
		}
	}
	return false
}

func (f *fixture) weEdited(c change) bool {
	return slices.ContainsFunc(f.edits, func(e *edit) bool {
		if e.Removes != nil {
			return e.began <= c.at && c.Path.HasPrefix(e.Removes) // the server may put its default there
		}
		return e.began <= c.at && c.Path.HasPrefix(e.Path) && diff.Equal(e.To, c.After)
	})
}
