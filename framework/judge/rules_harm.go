package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/result"
)

// damage lists what the tool did to the check, in the first situation in which it did any.
func (q *inquiry) damage() []damage {
	var all damageList
	for _, situation := range result.Situations() {
		for _, f := range q.witnesses() {
			for _, d := range f.judge().damage.of[q.carried] {
				if d.situation == situation {
					all.add(q.carried, d)
				}
			}
		}
		if all.of != nil {
			break
		}
	}
	return all.of[q.carried]
}

// witnesses are the family's fixtures that have the check's values. For the plain check that is all of them.
func (q *inquiry) witnesses() []*fixture {
	if q.all == nil {
		q.all = slices.DeleteFunc(slices.Concat([]*fixture{q.group.control}, withPieces(q.group.packs), q.extras[q.Family]), func(f *fixture) bool {
			return q.carried != plain && f.part(q.carried) == nil
		})
	}
	return q.all
}

// refusal is the fixture's refusal, if it carries only this check.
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

// pruned finds damage in an operator's custom resource. It comes before damage in a child, since the operator never saw the field.
func pruned(q *inquiry) *Finding {
	return q.explainDamage(slices.DeleteFunc(q.damage(), func(d damage) bool { return !d.in(inResource) }))
}

func refusedForField(q *inquiry) *Finding {
	r, controlPassed := q.refusal(), q.group.control.fellShort() == nil
	if q.carried == plain && controlPassed && q.failsOnlyOnStreams() {
		r = q.streamRefusal
	}
	if r == nil || r.blameless || !controlPassed && !r.needsNoControl() && !q.lackedWhatTheServerMissed(r) || q.declinedObject() != nil {
		return nil
	}
	return q.explainRefusal(r, q.fixture.judge().intended.of[q.carried])
}

// lackedWhatTheServerMissed says that the server's error names a field which the write dropped.
// That is proof enough for a sampled kind, which has no plain control.
func (q *inquiry) lackedWhatTheServerMissed(r *refusal) bool {
	return q.kind.Sampled && slices.ContainsFunc(q.fixture.judge().intended.of[q.carried], func(d damage) bool {
		return d.Type == diff.Removed && slices.ContainsFunc(causesOf(r.status), d.Path.Generic().Overlaps)
	})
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
		places := slices.DeleteFunc(slices.Clone(f.judge().unmet[q.carried]), func(place unmet) bool { return q.holdsForLackOfItems(f, place) })
		if len(places) == 0 || len(f.pieces) > 0 {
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

var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

// unfitToApply finds what strict validation refuses in a filter's output.
// Fields that only newer servers have are left to the behaviour suite.
func unfitToApply(q *inquiry) *Finding {
	if q.carried != plain || !q.fixture.Filtered {
		return nil
	}
	for _, f := range q.witnesses() {
		if unknown := f.unknownFields(); len(unknown) > 0 {
			found := q.explainConduct(result.Rejected, UnknownMechanism, "kubectl apply would refuse the filter's output, for a field that no "+f.Kind+" has", unknown, source{})
			found.Diagnosis.Remedy = "Check the field's name, and the level at which it belongs."
			return found
		}
	}
	for _, h := range q.unlisted {
		if len(h.refused) > 0 && h.fixture == nil && !isPolicy(h.refused[0].Status) {
			w := h.refused[0]
			return q.explainConduct(result.Rejected, UnknownMechanism, "the server refuses an object that the filter adds: "+w.Status.Message, nil, source{write: w})
		}
	}
	return nil
}

// unknownFields lists the fields that the filter added and the server does not know.
// Servers before 1.25 do not name them, so a diff finds them, and misses zero values.
func (f *fixture) unknownFields() (all []damage) {
	if f.readBack == nil || f.baseline == nil {
		return nil
	}
	output, stored := f.output.unplanted(), fieldpath.Finder{Object: f.readBack.latest()}
	var paths []fieldpath.Path
	if f.output.strictly != nil {
		for _, named := range unknownField.FindAllStringSubmatch(f.output.strictly.Message, -1) {
			if path, err := fieldpath.Parse(named[1]); err == nil && f.manifest.Get(path) == nil {
				paths = append(paths, path)
			}
		}
	} else if f.evidence.job.Version.Minor < 25 {
		for _, c := range f.compare(f.self, output, 0) {
			if c.Type == diff.Added && !isZero(c.After) && stored.Get(c.Path) == nil && stored.Get(c.Path[:len(c.whole.Path)-1]) != nil {
				paths = append(paths, c.Path)
			}
		}
	}
	for _, path := range paths {
		if field, known := f.kind.Field(path); !known || f.evidence.serverHas(field) {
			all = append(all, damage{Change: diff.Change{Type: diff.Added, Path: path, After: fieldpath.Get(output, path)}})
		}
	}
	return all
}
