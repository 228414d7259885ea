package trial

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// An attempt is an accepted write of the tool's, as the tool meant it.
type attempt struct {
	log *history
	// wanted is the object that it asked for, and stored what came of it.
	wanted, stored map[string]any
	Source
}

// attempts replays the tool's writes, admission patches and output on what the tool had read.
func (s *subject) attempts() (all []attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.baseline == nil {
		return nil
	}
	if s.fixtureLog.stage == InOutput {
		return []attempt{{s.fixtureLog, s.filtered.documents[0].Object, s.childLogs[0].latest(), Source{Stage: InOutput}}}
	}
	for _, w := range s.writes {
		h := s.historyOf(w.child, w.name)
		if h == nil || w.Subresource != "" || !succeeded(&w.Request) {
			continue
		}
		after := h.indexOf(w.ResourceVersion)
		if after < 0 {
			continue
		}
		base := h.revisions[after].object
		if s.writeOf[w.ResourceVersion] == w {
			base = h.before(after)
		}
		if wanted, err := replay.Request(s.asShown(base), &w.Request); err == nil {
			all = append(all, attempt{h, wanted, h.revisions[after].object, author{write: w}.source(h)})
		}
	}
	for _, admission := range s.admissions {
		if admission.Allowed && admission.Error == "" && s.fixtureLog.latest() != nil {
			if wanted, err := replay.Admission(s.baseline, admission); err == nil {
				all = append(all, attempt{s.fixtureLog, wanted, s.fixtureLog.latest(), Source{Stage: s.fixtureLog.stage, Admission: admission}})
			}
		}
	}
	return all
}

// unmaskDefaults turns a change into a loss where the tool's write lacked the value, and the server put its default there.
func (s *subject) unmaskDefaults(h *history, index int, changes []change) []change {
	changes = slices.Clone(changes)
	views := map[author]map[string]any{}
	for i, c := range changes {
		if c.Type != diff.Changed {
			continue
		}
		by, _ := s.authorOf(h, h.revisions[index], c)
		if _, known := views[by]; !known {
			var wanted map[string]any
			if by.admission != nil {
				wanted, _ = replay.Admission(s.baseline, by.admission)
			} else if by.write != nil {
				wanted, _ = replay.Request(h.before(index), &by.write.Request)
			}
			if views[by] = nil; wanted != nil {
				_, views[by] = s.views(h, wanted)
			}
		}
		if views[by] != nil && fieldpath.Get(views[by], c.Path) == nil {
			changes[i].Type = diff.Removed
			changes[i].whole = &changes[i].Change
		}
	}
	return changes
}

// asShown is a stored object as the tool read it.
func (s *subject) asShown(object map[string]any) map[string]any {
	if !s.planted || object == nil {
		return object
	}
	object = runtime.DeepCopyJSON(object)
	plant.Into(object)
	return object
}

func fingerprint(parts ...any) string {
	// The parts come from JSON.
	text, _ := json.Marshal(parts)
	return string(text)
}
