package judge

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// A write is a create, update or patch by the tool. at is its position in the recording.
type write struct {
	*record.Request
	history *history
	at      int
	// stepsBefore is the number of steps that kubeskew had taken by then.
	stepsBefore int
	// read is the tool's last read of the object that this write is based on.
	read *record.Request
	// amends caches whether later writes made up for this one, if it was refused.
	amends *amends
}

// An admission is a call to the tool's webhook about a fixture.
type admission struct {
	*record.Admission
	at int
	// patched has the places that its patch changes, with [*] for every index.
	patched fieldpath.Tree[bool]
	patches bool
}

func newAdmission(recorded *record.Admission, at int) *admission {
	a := &admission{Admission: recorded, at: at}
	for _, op := range replay.Operations(recorded.Patch) {
		if a.patches = true; op.Op != "test" {
			a.patched.Add(op.Path, true)
		}
	}
	return a
}

func (h *history) addWrite(w *write) {
	f := h.fixture
	if f == nil {
		f = &fixture{} // a throwaway, to spare the nil checks below
	}
	if isRefused(w.Request) {
		h.refused, f.refused = append(h.refused, w), append(f.refused, w)
	}
	if w.DryRun {
		return
	}
	if h.stage != inUnlisted {
		f.writes = append(f.writes, w)
	}
	if !w.Succeeded() {
		return
	}
	if h.answered == nil {
		h.answered = map[string][]*write{}
	}
	if h.answered[w.ResourceVersion] = append(h.answered[w.ResourceVersion], w); len(h.answered[w.ResourceVersion]) == 1 && w.Subresource != "status" && h.kind.Name != "" {
		f.changes = append(f.changes, w)
	}
}

// writeOf finds the tool's write that made a revision, or returns nil. A write
// that changes nothing is answered with the revision that was there, which is someone else's.
func (e *Evidence) writeOf(h *history, index int) *write {
	rev := h.revisions[index]
	var own ownStep
	var contested bool
	if h.fixture != nil {
		own, contested = h.fixture.ownSteps[rev.version]
	}
	contested = contested && own.began <= rev.at
	for _, w := range h.answered[rev.version] {
		if w.Began > rev.at || w.Meta.ResourceVersion == rev.version || contested && own.at < w.at {
			continue
		}
		// Resource versions cannot decide this if kubeskew's own write got the same one, or with an audit
		// log, which does not say when a request began. So replay the write.
		if (contested || e.Installed) && changesNothing(h, index, w) {
			continue
		}
		return w
	}
	return nil
}

func (f *fixture) writeOf(h *history, index int) *write { return f.evidence.writeOf(h, index) }

// changesNothing says that a write, made to the revision before this one, would have left it as it was.
func changesNothing(h *history, index int, w *write) bool {
	if w.Verb == "create" || w.PatchType == types.ApplyPatchType {
		return false // what an apply removes is not in its body
	}
	before := h.object(index - 1)
	wanted, err := replay.Request(before, w.Request)
	return before == nil || err == nil && w.PatchType != "" && diff.Equal(before, wanted)
}

// A source is where, and by which request, something happened.
type source struct {
	history   *history
	write     *write
	admission *admission
}

func (s source) in(stages ...stage) bool {
	return s.history != nil && slices.Contains(stages, s.history.stage)
}

// An author says whether the tool caused a change, and by which request.
type author struct {
	source
	isTool bool
	// direct is false for a side effect, such as a default that follows from a webhook's patch.
	direct bool
}

// authorsOf tells, of each change in a revision, whether it is the tool's doing.
func (f *fixture) authorsOf(h *history, index int) func(change) author {
	w := f.writeOf(h, index)
	_, ours := f.ownSteps[h.revisions[index].version]
	return func(c change) author {
		by := author{source: source{history: h, write: w}}
		if f.Filtered {
			by.isTool, by.direct = true, h.stage != inReadBack
			return by
		}
		if !h.isCopy() {
			by.admission, by.direct = f.admissionOf(h, c)
		}
		if w != nil && !by.direct {
			by.admission, by.direct = nil, true
		}
		// What the tool's CRD prunes from our own write is the tool's doing too.
		by.isTool = by.direct || ours && (by.admission != nil || h.stage == inResource)
		return by
	}
}

// admissionOf finds the first webhook patch that touches a change (direct), or else the last patch.
// It looks only at calls in the same turn.
func (f *fixture) admissionOf(h *history, c change) (last *admission, direct bool) {
	generic, since := c.Path.Generic(), 0
	for _, place := range f.Places {
		if moved, inPart := c.Path.Rebase(place.From, place.To); inPart && h.stage == inResource {
			generic = moved.Generic()
		}
	}
	if turn := f.turnAt(c.at); turn != nil {
		since = turn.at
	}
	for _, a := range f.callsSince(since) {
		if f.turnAt(a.at) != f.turnAt(c.at) {
			break
		}
		if len(a.patched.Overlapping(generic)) > 0 {
			return a, true
		}
		if a.patches {
			last = a
		}
	}
	return last, false
}

// An attempt is a write or webhook call of the tool that succeeded: the object that the tool wanted, and what was stored.
type attempt struct {
	source
	wanted, stored map[string]any
}

// attempts replays the tool's writes, admission patches and output on what the tool had read.
func (f *fixture) attempts() (all []attempt) {
	if f.baseline == nil {
		return nil
	}
	if f.readBack != nil {
		return []attempt{{source{history: f.self}, f.output.documents[0].Object(), f.readBack.latest()}}
	}
	for _, w := range f.writes {
		h := w.history
		index, seen := h.indexOf[w.ResourceVersion]
		// If many writes got the same resource version, the later ones changed nothing. Replay only the first three.
		if !seen || w.Subresource != "" || !w.Succeeded() || slices.Index(h.answered[w.ResourceVersion], w) > 2 {
			continue
		}
		base := index
		if f.writeOf(h, index) == w {
			base--
		}
		if wanted, err := replay.Request(f.asShown(h.object(base)), w.Request); err == nil {
			all = append(all, attempt{source{history: h, write: w}, wanted, h.object(index)})
		}
	}
	for _, a := range f.admissions {
		if a.Allowed && a.Error == "" && a.Subresource == "" && len(f.self.revisions) > 0 {
			if wanted, err := replay.Admission(f.baseline.Object, a.Admission); err == nil {
				all = append(all, attempt{source{history: f.self, admission: a}, wanted, f.self.latest()})
			}
		}
	}
	return all
}

// asShown is an object as the tool read it, with any planted fields.
func (f *fixture) asShown(object map[string]any) map[string]any {
	if !f.evidence.Planted || object == nil {
		return object
	}
	object = runtime.DeepCopyJSON(object)
	plant.Into(object)
	return object
}
