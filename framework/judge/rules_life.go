package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/result"
)

// refusedLater blames a refusal in a later situation on the fields that the write lacked.
// Packs are split only at creation, so there is no other way to tell.
func refusedLater(q *inquiry) *Finding {
	if q.group.control.fellShort() != nil {
		return nil
	}
	for _, f := range q.witnesses() {
		for _, r := range f.judge().laterRefusals {
			if lost := r.lost.of[q.carried]; len(lost) > 0 {
				return q.explainRefusal(r.refusal, lost)
			}
		}
	}
	return nil
}

// A laterRefusal is a refusal in a later situation. lost has the new fields that the write lacked.
type laterRefusal struct {
	*refusal
	lost damageList
}

func (f *fixture) laterRefusals() (all []*laterRefusal) {
	for _, turn := range f.turns {
		if turn.refusal != nil && !turn.refusal.blameless {
			all = append(all, f.traced(turn.refusal, anyField))
		}
	}
	var tried []*write
	for _, w := range f.refused {
		isRepeat := func(other *write) bool {
			return other.history == w.history && f.turnAt(other.at) == f.turnAt(w.at) && w.isLike(other)
		}
		if f.turnAt(w.at) == nil || w.history.stage == inUnlisted || isPolicy(w.Status) || slices.ContainsFunc(tried, isRepeat) {
			continue
		}
		causes := causesOf(w.Status)
		isCause := func(path fieldpath.Path) bool { return slices.ContainsFunc(causes, path.Generic().Overlaps) }
		switch stands := f.stands(w, true); {
		case stands && w.isAside():
			// Such a write cannot lose anything, so blame only the fields that the server's error names.
			all, tried = append(all, f.traced(f.refusalOf(w), isCause)), append(tried, w)
		case stands:
			all, tried = append(all, f.traced(f.refusalOf(w), anyField)), append(tried, w)
		case len(causes) > 0 && !w.isAside() && len(all) < 4:
			// The tool made up for this write. But without the fields that the error names, it would have succeeded, and lost the others.
			all = append(all, f.traced(f.refusalOf(w), func(path fieldpath.Path) bool { return !isCause(path) }))
		}
	}
	return all
}

func anyField(fieldpath.Path) bool { return true }

// traced lists the new fields that a refused write lacked, and for which counts is true.
func (f *fixture) traced(r *refusal, counts func(fieldpath.Path) bool) *laterRefusal {
	later := &laterRefusal{refusal: r}
	f.harm(r.history, f.intendedChanges(r), func(check string, c change, d damage) {
		if d.source = r.source; c.Type == diff.Removed && f.kind.NewerField(c.Path) != nil && !d.owned && counts(c.Path) {
			later.lost.add(check, d)
		}
	})
	return later
}

// editLeftBehind finds an edit of a pack that did not reach its children, although the control's edit did.
func editLeftBehind(q *inquiry) *Finding {
	for _, f := range q.witnesses() {
		for _, turn := range f.turns {
			if !turn.overdue {
				continue
			}
			stale := slices.DeleteFunc(f.lagOf(turn).stale, func(d damage) bool { return !slices.Contains(f.checksAt(d.Path), q.carried) })
			// Never fail the plain check here: the image is edited only to make the tool notice a change.
			if len(stale) > 0 && q.carried != plain {
				return q.explainDamage(stale)
			}
		}
	}
	return nil
}

// heldUp finds an object with new fields that its owner could not edit or delete, when no single field can be blamed.
func heldUp(q *inquiry) *Finding {
	if q.carried != plain || slices.ContainsFunc(withPieces(q.group.packs), func(f *fixture) bool { return f.judge().refusal != nil }) {
		return nil // the same fault has been traced to its field
	}
	var found *Finding
	for _, f := range q.witnesses() {
		if one := q.heldUp(f); one != nil && (found == nil || found.Gated) {
			found, one.Gated = one, f.isGated()
		}
	}
	return found
}

func (q *inquiry) heldUp(f *fixture) *Finding {
	if f.isControl() || slices.ContainsFunc(f.judge().laterRefusals, func(r *laterRefusal) bool { return r.lost.of != nil }) {
		return nil
	}
	for _, turn := range f.turns {
		theirs, r := f.counterpart(turn), turn.refusal
		var found *Finding
		switch {
		case r != nil && r.admission != nil && !r.blameless && (ofComplaint(r.message) == strictDecode || theirs != nil && theirs.wrote && theirs.refusal == nil):
			found = q.explainConduct(r.reason, ofComplaint(r.message), "the tool's webhook stops this for an object with new fields, and not for a plain one: "+r.message, nil, r.source)
		case turn.overdue && turn.situation == result.Deleted && !f.self.removed && f.control().wasReleased():
			const message = "the tool removes its finalizer from a plain object, and never from one with new fields"
			found = q.explainConduct(result.Blocked, stuckFinalizer, message, nil, source{})
		default:
			continue
		}
		found.Situation = turn.situation
		return found
	}
	return nil
}

// wasReleased says that the fixture was deleted, and went once the tool had written to it again.
func (f *fixture) wasReleased() bool {
	return f.self.removed && slices.ContainsFunc(f.writes, func(w *write) bool {
		return w.history == f.self && w.Succeeded() && f.situationAt(w.at) == result.Deleted
	})
}

func deletesBystander(q *inquiry) *Finding {
	for _, f := range q.extras[q.Family] {
		if q.carried == plain && f.hadToOptIn() && f.self.gone && f.self.deletedByTool {
			found := q.explainConduct(result.Unasked, UnknownMechanism, "the tool deleted a "+f.Kind+" that did not opt in", nil, source{})
			found.Situation = result.Bystander
			return found
		}
	}
	return nil
}

// harmsUnlisted finds new fields lost from unlisted objects.
// Each fails its field's check, or the plain check if the family has none.
func harmsUnlisted(q *inquiry) *Finding {
	var lost []damage
	var first stray
	for _, s := range q.allStrays() {
		if check, known := fixtures.CheckNamed(s.check); !known || check.InStatus != q.Check.InStatus || !check.AppliesTo(q.kind) || !check.InStatus && !slices.Contains(q.job.FieldChecks(q.Family), check) || Inapplicable(q.job, q.Family, check) != nil {
			s.check = plain
		}
		if near := s.history.fixture; s.check == q.carried && (near == nil && !q.Family.OptedOut || near != nil && near.Family == q.Family) {
			if lost = append(lost, s.damage); len(lost) == 1 || first.gated && !s.gated {
				first = s
			}
		}
	}
	var found *Finding
	switch {
	case lost == nil:
		return nil
	case first.refusal != nil:
		found = q.explainRefusal(first.refusal, lost)
	default:
		found = q.explainDamage(lost)
	}
	found.Gated = first.gated
	return found
}

func actsUnasked(q *inquiry) *Finding {
	for _, f := range q.witnesses() {
		if changes := f.judge().unasked.of[q.carried]; len(changes) > 0 {
			const message = "the tool does its job on an object that did not opt in. If that is meant, the profile needs no optIn"
			found := q.explainConduct(result.Unasked, UnknownMechanism, message, changes, changes[0].source)
			found.Outcome = result.Warn
			return found
		}
	}
	return nil
}
