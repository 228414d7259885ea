package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A turn is the time that a fixture spends in one later situation, such as an edit.
// The tool need not act then, so a turn can fail a check but never make it inconclusive.
type turn struct {
	situation result.Situation
	// at is the position in the recording at which it began.
	at int
	// wrote says that a write of ours was accepted, and halted that a step failed. refusal is set if the tool had a hand in that.
	wrote, halted bool
	refusal       *refusal
	overdue       bool
}

// turnAt is nil while the fixture is as it was created.
func (f *fixture) turnAt(position int) *turn {
	for _, turn := range slices.Backward(f.turns) {
		if turn.at <= position {
			return turn
		}
	}
	return nil
}

// situationAt gives the fixture's situation at a position in the recording. A case implies one too: opted out means bystander.
func (f *fixture) situationAt(position int) result.Situation {
	switch turn := f.turnAt(position); {
	case turn != nil:
		return turn.situation
	case f.Family.OptedOut:
		return result.Bystander
	case len(f.edits) > 0 && f.edits[0].began <= position:
		return result.Edited
	case f.WithStatus, f.Reach != 0 && f.Family.Operation == plan.Update:
		return result.Existing
	}
	return result.Created
}

// counterpart is the control's turn that matches one of this fixture's, or nil.
func (f *fixture) counterpart(own *turn) *turn {
	alike := func(turns []*turn) []*turn {
		return slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.situation != own.situation })
	}
	if control := f.control(); control != nil {
		if theirs, at := alike(control.turns), slices.Index(alike(f.turns), own); at < len(theirs) {
			return theirs[at]
		}
	}
	return nil
}

// valuesIn looks a revision up by the fixture's own paths.
func (f *fixture) valuesIn(h *history, index int) *fieldpath.Finder {
	_, view := f.views(h, h.object(index))
	return &fieldpath.Finder{Object: view}
}

// isUndoneIn says that an object has the value from before the edit.
func (f *fixture) isUndoneIn(values *fieldpath.Finder, e *edit) bool {
	if e.Adds || !diff.Equal(values.Get(e.Path), e.From) || f.declines(e.Path) || len(f.ownedIn(values.Object).Above(e.Path)) > 0 {
		return false
	}
	// If the control has the value too, it is the tool's default, not a left-over.
	if control := f.control(); e.Removes != nil && control != nil {
		return !slices.ContainsFunc(control.histories(), func(h *history) bool {
			return len(fieldpath.Find(control.valuesIn(h, len(h.revisions)-1).Object, e.Path.Generic(), f.kind.ListKeys)) > 0
		})
	}
	return true
}

func (e *edit) undone() diff.Change {
	if e.Removes != nil {
		return diff.Change{Type: diff.Added, Path: e.Path, After: e.From}
	}
	return diff.Change{Type: diff.Changed, Path: e.Path, Before: e.To, After: e.From}
}

// judgeEdits finds the revisions of the fixture in which the tool put back what its owner had changed.
func (f *fixture) judgeEdits(j *judgement) {
	for i, rev := range f.self.revisions {
		if len(f.edits) == 0 || f.baseline == nil || record.VersionNumber(rev.version) < f.edits[0].version {
			continue
		}
		values, authorOf, latest := f.valuesIn(f.self, i), f.authorsOf(f.self, i), map[string]*edit{}
		for _, e := range f.edits {
			if e.version <= record.VersionNumber(rev.version) {
				latest[e.Path.String()] = e
			}
		}
		for _, e := range f.edits {
			if latest[e.Path.String()] != e || !f.isUndoneIn(values, e) || f.situationAt(rev.at) == result.Deleted {
				continue
			}
			if by := authorOf(change{Change: e.undone(), at: rev.at}); by.direct {
				for _, check := range f.checksAt(e.Path) {
					j.damage.add(check, damage{Change: e.undone(), source: by.source, situation: result.Edited, undone: true})
				}
			}
		}
	}
}

// checksAt is partsAt, with the plain check for the base.
func (f *fixture) checksAt(path fieldpath.Path) (checks []string) {
	for _, part := range f.partsAt(path) {
		checks = append(checks, part.Check)
	}
	if checks == nil {
		return []string{plain}
	}
	return checks
}

// A lag is how far the children are behind the edits of one turn.
type lag struct {
	// stale are the edits that the most up-to-date child of some kind lacks.
	stale []damage
	// arrived says that a child shows at least one edit.
	arrived bool
}

// lagOf finds the edits that the children lack.
// A child counts only if the control's matching child got its edit, since some are never updated.
func (f *fixture) lagOf(t *turn) (all lag) {
	control, theirs := f.control(), f.counterpart(t)
	for i, rule := range f.childRules {
		own := f.lagOfChildren(t, rule)
		if all.arrived = all.arrived || own.arrived; theirs == nil || i >= len(control.childRules) {
			continue
		}
		// A Pod can take a new image but no other edit, so the control's must have got them all.
		if led := control.lagOfChildren(theirs, control.childRules[i]); led.arrived && (!rule.kind.FixedPod || len(led.stale) == 0) {
			all.stale = append(all.stale, own.stale...)
		}
	}
	return all
}

// lagOfChildren asks only for one child to be up to date, since a tool may make a new one for each change.
func (f *fixture) lagOfChildren(t *turn, rule *childRule) (l lag) {
	edits := slices.DeleteFunc(slices.Clone(f.edits), func(e *edit) bool { return e.turn != t })
	if len(edits) == 0 || f.baseline == nil || !f.sharesPartWith(rule.kind) {
		return l
	}
	end, first := f.evidence.events, true
	if next := slices.Index(f.turns, t) + 1; next < len(f.turns) {
		end = f.turns[next].at
	}
	for _, h := range slices.Backward(f.children) {
		index := h.before(end)
		if h.rule != rule || index < 0 || len(h.answered) == 0 || !first && len(l.stale) == 0 {
			continue
		}
		var stale []damage
		values := f.valuesIn(h, index)
		for _, e := range edits {
			if f.isUndoneIn(values, e) {
				stale = append(stale, damage{Change: e.undone(), source: source{history: h}, situation: result.Edited, undone: true})
			}
			l.arrived = l.arrived || e.Removes == nil && diff.Equal(values.Get(e.Path), e.To)
		}
		if first || len(stale) < len(l.stale) {
			l.stale, first = stale, false
		}
	}
	return l
}

// Situations lists those that the recording has, and whether the tool wrote in each.
func (e *Evidence) Situations() (all []result.Tried) {
	wrote := map[result.Situation]bool{}
	note := func(situation result.Situation, did bool) { wrote[situation] = wrote[situation] || did }
	for _, f := range e.fixtures {
		if len(f.self.revisions) == 0 {
			continue
		}
		note(f.situationAt(0), f.Filtered && f.changedWhatItOwns())
		if len(f.deployments) > 1 {
			note(result.Edited, false)
		}
		for _, turn := range f.turns {
			if turn.wrote {
				note(turn.situation, false)
			}
		}
		for _, w := range f.writes {
			note(f.situationAt(w.at), true)
		}
		for _, a := range f.admissions {
			if a.patches {
				note(f.situationAt(a.at), true)
			}
		}
	}
	// If the tool never wrote, no conflict could be staged. The situation still counts as tried.
	if _, wholeLife := wrote[result.Deleted]; wholeLife && !e.Installed {
		note(result.Conflict, false)
	}
	for _, situation := range result.Situations() {
		if did, tried := wrote[situation]; tried {
			all = append(all, result.Tried{Name: situation, Wrote: did})
		}
	}
	return all
}
