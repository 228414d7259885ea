package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Progress is where a fixture stands. A driver reads it to decide what to do next, and when to stop.
type Progress struct {
	// Wrote says that the tool sent a write, accepted or not. Touched also counts a webhook's patch or a filter's output.
	Wrote, Touched bool
	Acted, Refused bool
	// Halted says that a step of ours has failed, so that no more should follow.
	Halted bool
	Gone   bool
	// MayRetry says that the tool's last write met a conflict or a busy server.
	MayRetry  bool
	MadeChild bool
	// CaughtUp says that the watches have shown every write that is known.
	CaughtUp bool
	// Filtered says that a filter has had the fixture.
	Filtered bool
	// Waiting says that a step waits for something, Deleted that the fixture is gone or going, and Held that a finalizer keeps it.
	Waiting, Deleted, Held bool
	HasFinalizers          bool
	// Released says that it was deleted, and went once the tool had removed its finalizer.
	Released bool
	// Arrived says that a child shows one of the latest edits, and Behind that it lacks one.
	Arrived, Behind bool
	// Stuck says that a write was refused in the latest situation.
	Stuck bool
}

// Progress tells how far a fixture has got.
func (e *Evidence) Progress(name string) Progress {
	f := e.byName[name]
	if f == nil {
		return Progress{Halted: true}
	}
	acted := f.acted()
	now := Progress{
		Wrote:   len(f.writes) > 0,
		Touched: len(f.writes) > 0 || f.readBack != nil || slices.ContainsFunc(f.admissions, func(a *admission) bool { return a.patches }),
		Acted:   acted, Refused: f.standingRefusal(acted) != nil, Gone: f.isLost(), MayRetry: f.lastWriteMayBeRetried(),
		Halted:    f.trouble != nil || f.ownRefusal != nil || f.baseline != nil && f.output != nil && !f.output.isWhole(),
		MadeChild: slices.ContainsFunc(f.children, func(h *history) bool { return len(h.answered) > 0 }),
		CaughtUp:  f.caughtUp(), Filtered: f.output != nil,
		Waiting: f.waitingFor != "", Deleted: f.self.gone || f.deletedByUs && len(f.turns) == 0, Held: f.self.gone && !f.self.removed, Released: f.wasReleased(), HasFinalizers: f.self.hasFinalizers,
	}
	if turn := f.turnAt(e.events); turn != nil {
		lag := f.lagOf(turn)
		now.Halted, now.Refused, now.Arrived, now.Behind = turn.halted, false, lag.arrived, len(lag.stale) > 0
		now.Stuck = len(f.refused) > 0 && f.refused[len(f.refused)-1].at >= turn.at
	}
	return now
}

func (f *fixture) caughtUp() bool {
	var newest, seen uint64
	for version := range f.ownSteps {
		newest = max(newest, record.VersionNumber(version))
	}
	for _, w := range f.writes {
		newest = max(newest, record.VersionNumber(w.ResourceVersion))
	}
	for _, h := range f.histories() {
		seen = max(seen, h.newest)
	}
	return seen >= newest
}

// Changes counts the tool's writes that changed a fixture or its children, other than their status.
// turns counts the triggers and situations that gave the tool cause to write.
func (e *Evidence) Changes(name string) (changes, turns int) {
	f := e.byName[name]
	return len(f.changes), 1 + f.retriggered + len(f.turns)
}

// Contested names the fixture whose conflict a request should meet, or returns "".
func (e *Evidence) Contested(request *record.Request) string {
	h := e.find(request.Resource.GroupResource(), record.Meta{Name: request.Name, Namespace: request.Namespace})
	if h == nil || h.fixture.situationAt(e.events) != result.Conflict {
		return ""
	}
	return h.fixture.Name
}

// Leftovers lists what to delete before the tool's next process starts: the fixtures, and what the tool made.
// The value is true for an object with finalizers.
func (e *Evidence) Leftovers() map[Object]bool {
	all := map[Object]bool{}
	for _, object := range e.made {
		// Keep cluster-scoped objects: one may be the tool's CRD.
		if object.Namespace == "" || object.Resource.Resource == "namespaces" {
			continue
		}
		h := cmp.Or(e.find(object.Resource.GroupResource(), record.Meta{Name: object.Name, Namespace: object.Namespace}), &history{})
		all[object] = h.hasFinalizers
	}
	for _, f := range e.fixtures {
		if object := (Object{f.Resource, record.MetaOf(f.Manifest).Namespace, f.self.storedAs}); len(f.self.revisions) > 0 && !f.self.removed {
			all[object] = f.self.hasFinalizers
		} else {
			delete(all, object)
		}
	}
	return all
}

// CallFailed says whether a call to the tool's webhook, from a position in the recording on, got no valid answer.
func (e *Evidence) CallFailed(name string, since int) bool {
	return e.byName[name].failedCall(since) != nil
}

// Output is the document that a filter wrote for a fixture, fit to create.
func (e *Evidence) Output(name string) map[string]any { return e.byName[name].output.unplanted() }

// UnprovenLoops counts the repeats of writes that changed nothing. It is 0 once a loop is proven.
func (e *Evidence) UnprovenLoops() (repeats int) {
	for _, f := range e.fixtures {
		longest, all := f.longestLoop()
		if longest.proven() {
			return 0
		}
		repeats += all
	}
	return repeats
}

// Split divides the checks of a pack that was refused or skipped, to find those at fault. Those that the
// write lacked and the server complains of go alone, and the rest stay together.
func (e *Evidence) Split(name string) [][]string {
	f := e.byName[name]
	harmed, named := map[string]bool{}, map[string]bool{}
	r := f.standingRefusal(f.acted())
	if r != nil {
		causes := causesOf(r.status)
		for _, c := range f.intendedChanges(r) {
			for _, part := range f.partsAt(c.Path) {
				if c.Type != diff.Added {
					harmed[part.Check] = true
				}
				if c.Type != diff.Added && slices.ContainsFunc(causes, c.Path.Generic().Overlaps) {
					named[part.Check] = true
				}
			}
		}
	}
	if len(named) == 0 {
		named = harmed
	}
	if len(named) == 0 && f.Deployed {
		named = f.editedChecks()
	}
	var pieces [][]string
	var rest []string
	for _, part := range f.Parts {
		if named[part.Check] {
			pieces = append(pieces, []string{part.Check})
		} else {
			rest = append(rest, part.Check)
		}
	}
	size := len(f.Parts)
	switch {
	case r == nil && size <= 12:
		size = 1 // one step only, since each skipped piece may cost a whole timeout
	case r == nil:
		size = min(12, int(math.Sqrt(float64(size)))+1)
	case len(pieces) == 0:
		size = (size + 3) / 4
	}
	return slices.AppendSeq(pieces, slices.Chunk(rest, size))
}

// RevisionAfter is the first recorded revision of a fixture that is newer than a resource version, or nil.
func (e *Evidence) RevisionAfter(name, version string) map[string]any {
	f := e.byName[name]
	if f == nil {
		return nil
	}
	return f.self.object(slices.IndexFunc(f.self.revisions, func(r *revision) bool { return record.VersionNumber(r.version) > record.VersionNumber(version) }))
}
