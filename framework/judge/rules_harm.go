package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// damage lists what the tool did to the check. For the plain check, that includes the base of every pack.
func (q *inquiry) damage() []damage {
	var all damageList
	for _, f := range q.witnesses() {
		for _, d := range f.judge().damage.of[q.carried] {
			all.add(q.carried, d)
		}
	}
	return all.of[q.carried]
}

// witnesses are the fixtures that have the check's values.
func (q *inquiry) witnesses() []*fixture {
	if q.carried == plain {
		return append([]*fixture{q.fixture}, finalists(q.group.packs)...)
	}
	return []*fixture{q.fixture}
}

// refusal met an object that carried this check and no other.
func (q *inquiry) refusal() *refusal {
	if len(q.fixture.Parts) > 1 {
		return nil
	}
	return q.fixture.judge().refusal
}

// unexplainedRefusal is a pack's refusal that none of its pieces met.
func (f *fixture) unexplainedRefusal() *refusal {
	if len(f.pieces) == 0 || slices.ContainsFunc(f.pieces, func(piece *fixture) bool { return piece.judge().refusal != nil }) {
		return nil
	}
	return f.judge().refusal
}

// pruned comes before whatever followed from it, since the tool never saw the field.
func pruned(q *inquiry) *Finding {
	return q.explainDamage(slices.DeleteFunc(q.damage(), func(d damage) bool { return !d.in(inResource) }))
}

func refusedForField(q *inquiry) *Finding {
	r, controlPassed := q.refusal(), q.group.control.fellShort() == nil
	if q.carried == plain && controlPassed && q.failsOnlyOnStreams() {
		r = q.streamRefusal
	}
	if r == nil || r.blameless || !controlPassed && !r.needsNoControl() || q.declinedObject() != nil {
		return nil
	}
	return q.explainRefusal(r)
}

// failsOnlyOnStreams spots a filter that copes with each document alone, but not with many.
func (q *inquiry) failsOnlyOnStreams() bool {
	return q.streamRefusal != nil && !slices.ContainsFunc(q.fixtures, func(f *fixture) bool {
		r := f.judge().refusal
		return r != nil && (r.reason == q.streamRefusal.reason || f.Family == q.Family && len(f.pieces) == 0)
	})
}

func damaged(q *inquiry) *Finding { return q.explainDamage(q.damage()) }

func expectationUnmet(q *inquiry) *Finding {
	for _, f := range q.witnesses() {
		places := f.judge().unmet[q.carried]
		if len(places) == 0 {
			continue
		}
		if !slices.ContainsFunc(places, func(place unmet) bool { return !place.hidden }) {
			return inconclusive(result.Missing, "%s is a secret, which a recording does not keep; run the tool again", places[0].path)
		}
		found := q.explain(result.Unmet, "", nil, source{})
		var lines []string
		for _, place := range places {
			found.Paths, lines = append(found.Paths, place.path.String()), append(lines, place.path.String()+" "+place.detail)
		}
		found.Mechanism, found.Message = meaningIgnored, strings.Join(lines[:min(len(lines), diffLines)], "\n")
		return found
	}
	return nil
}
