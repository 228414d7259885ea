package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

func complainsOfPlanted(q *inquiry) *Finding {
	r := q.refusal()
	if r == nil || !strings.Contains(r.message, plant.Name) {
		if q.crash == nil || !strings.Contains(q.crash.Log, plant.Name) {
			return nil
		}
		r = &refusal{reason: result.Crashed, message: q.crash.Cause + "\n" + q.crash.Log}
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
	for _, field := range fieldpath.Leaves(fieldpath.Match{Value: f.asShown(f.manifest.Object)}, f.kind.ListKeys) {
		last := len(field.Path) - 1
		if field.Path[last].Name != plant.Name || (last == len(f.kind.PodSpec())) != (q.Topic == KeepsPlantedTop) {
			continue
		}
		for _, a := range attempts {
			// An item that the tool removed whole is a matter for the preserve suite.
			if _, wanted := f.views(a.history, a.wanted); fieldpath.Get(wanted, field.Path) == nil && fieldpath.Get(wanted, field.Path[:last]) != nil {
				lost.add(plain, damage{Change: diff.Change{Type: diff.Removed, Path: field.Path, Before: field.Value}, source: a.source})
			}
		}
	}
	if lost.of == nil {
		return nil
	}
	if !f.wasShown() {
		return notApplicable(result.NoProxy, "the tool got the object in a way in which nothing can be planted, such as a WebSocket or a step of the profile")
	}
	found := q.explain(result.Lost, "the tool's write would lose a field that a later Kubernetes adds here", lost.of[plain], lost.of[plain][0].source)
	found.Outcome = result.Warn
	return found
}

// wasShown says that the tool can have had the fixture with its planted fields.
func (f *fixture) wasShown() bool {
	return f.Filtered || len(f.admissions) > 0 || f.evidence.read[f.Resource.GroupResource()] || f.handed
}
