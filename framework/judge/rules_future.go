package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

func complainsOfPlanted(q *inquiry) *Finding {
	if q.broke != nil && q.broke.State != record.NotStarted || q.fixture == nil {
		return nil
	}
	r, logged := q.refusal(), slices.IndexFunc(q.complaints, func(c complaint.Complaint) bool { return c.Field == plant.Name })
	switch {
	case r != nil && strings.Contains(r.message, plant.Name):
	case q.crash != nil && strings.Contains(q.crash.Log, plant.Name):
		r = &refusal{reason: result.Crashed, message: q.crash.Cause + "\n" + q.crash.Log}
	case logged >= 0 && !q.fixture.judge().acted && q.fixture.trouble == nil:
		r = &refusal{reason: result.Blocked, message: q.complaints[logged].Line}
	default:
		return nil
	}
	found := q.explainConduct(r.reason, ofComplaint(r.message), r.message, nil, r.source)
	found.Outcome = result.Warn
	return found
}

// dropsPlanted replays the tool's writes on the fixture as it was shown, since the server never sees the field.
func dropsPlanted(q *inquiry) *Finding {
	f := q.fixture
	attempts := f.attempts()
	// A write to a subresource cannot take a field out of the pod's spec.
	if len(attempts) == 0 && !slices.ContainsFunc(f.writes, func(w *write) bool { return w.Subresource != "" && w.Succeeded() }) {
		return inconclusive(result.Harness, "none of the tool's writes could be replayed")
	}
	var lost damageList
	var isPlanted bool
	shown := f.asShown(f.manifest.Object)
	if f.self.stage == inResource {
		_, shown = f.views(f.self, f.asShown(f.self.object(min(0, len(f.self.revisions)-1))))
	}
	for _, field := range fieldpath.Leaves(fieldpath.Match{Value: shown}, f.kind.ListKeys) {
		last := len(field.Path) - 1
		inList := slices.ContainsFunc(field.Path, func(step fieldpath.Step) bool { return step.Kind != fieldpath.FieldStep })
		if field.Path[last].Name != plant.Name || inList != (q.Topic == KeepsPlantedItem) {
			continue
		}
		isPlanted = true
		for _, a := range attempts {
			if a.history.isCopy() && !plan.Takes(f.placesIn(a.history), field.Path) {
				continue
			}
			// An item that the tool removed whole is a matter for the preserve suite.
			if _, wanted := f.views(a.history, a.wanted); fieldpath.Get(wanted, field.Path) == nil && fieldpath.Get(wanted, field.Path[:last]) != nil {
				lost.add(plain, damage{Change: diff.Change{Type: diff.Removed, Path: field.Path, Before: field.Value}, source: a.source})
			}
		}
	}
	if !isPlanted && f.self.stage == inResource {
		return notApplicable(result.NotTaken, "the resource takes no part in which this field is planted")
	}
	if !isPlanted {
		return notApplicable(result.ServerLacksField, "a plain "+f.Kind+" has no list of objects")
	}
	return q.explainPlanted(lost.of[plain])
}

// dropsPlantedStatus leaves out an operator's own resource, whose status it alone defines.
func dropsPlantedStatus(q *inquiry) *Finding {
	f, planted := q.fixture, statusPath.With(fieldpath.Field(plant.Name))
	for _, w := range f.writes {
		if w.Subresource != "status" || !w.Succeeded() || w.history.stage == inResource {
			continue
		}
		shown := f.asShown(w.history.object(w.base()))
		if wanted, err := replay.Request(shown, w.Request); err == nil && fieldpath.Get(shown, planted) != nil && fieldpath.Get(wanted, planted) == nil {
			return q.explainPlanted([]damage{{Change: diff.Change{Type: diff.Removed, Path: planted, Before: plant.Value}, source: source{history: w.history, write: w}}})
		}
	}
	return nil
}

func (q *inquiry) explainPlanted(lost []damage) *Finding {
	if len(lost) == 0 {
		return nil
	}
	if !q.fixture.wasShown() {
		return notApplicable(result.NoProxy, "the tool got the object in a way in which nothing can be planted, such as a WebSocket or a step of the profile")
	}
	found := q.explain(result.Lost, "the tool's write would lose a field that a later Kubernetes adds here", lost, lost[0].source)
	found.Outcome = result.Warn
	return found
}

// wasShown says that the tool could have seen the planted fields.
func (f *fixture) wasShown() bool {
	return f.Filtered || len(f.admissions) > 0 || f.evidence.read[f.Resource.GroupResource()] || f.handed
}
