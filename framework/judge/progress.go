package judge

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Progress is where a fixture stands. A driver reads it to decide what to do next, and when to stop.
type Progress struct {
	// Wrote says that the tool has sent a write, whatever came of it. Touched counts a patch or an output too.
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
}

// Progress tells how far a fixture has got.
func (e *Evidence) Progress(name string) Progress {
	f := e.byName[name]
	if f == nil {
		return Progress{Halted: true}
	}
	acted := f.acted()
	return Progress{
		Wrote:   len(f.writes) > 0,
		Touched: len(f.writes) > 0 || f.readBack != nil || slices.ContainsFunc(f.admissions, func(a *admission) bool { return a.patches }),
		Acted:   acted, Refused: f.standingRefusal(acted) != nil, Gone: f.self.gone, MayRetry: f.lastWriteMayBeRetried(),
		Halted:    f.trouble != nil || f.ownRefusal != nil || f.baseline != nil && f.output != nil && !f.output.isWhole(),
		MadeChild: slices.ContainsFunc(f.children, func(h *history) bool { return len(h.answered) > 0 }),
		CaughtUp:  f.caughtUp(), Filtered: f.output != nil,
	}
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
		seen = max(seen, record.VersionNumber(h.revisions[len(h.revisions)-1].version))
	}
	return seen >= newest
}

// WritesPerTrigger counts the tool's accepted writes to a fixture and its children, but for subresources. It rounds up.
func (e *Evidence) WritesPerTrigger(name string) int {
	f := e.byName[name]
	accepted := f.retriggered
	for _, w := range f.writes {
		if w.Succeeded() && w.Subresource == "" {
			accepted++
		}
	}
	return accepted / (1 + f.retriggered)
}

// CallFailed says whether a call to the tool's webhook, from a position in the recording on, got no valid answer.
func (e *Evidence) CallFailed(name string, since int) bool {
	return e.byName[name].failedCall(since) != nil
}

// Output is the document that a filter wrote for a fixture, fit to create.
func (e *Evidence) Output(name string) map[string]any { return e.byName[name].output.unplanted() }

// UnprovenLoop counts the repeats of a futile write, as long as it is not yet plain whether that is a loop.
func (e *Evidence) UnprovenLoop(name string) int {
	if loop := e.byName[name].longestLoop(); !loop.proven() {
		return loop.repeats
	}
	return 0
}

// Split divides the checks of a refused pack, to find those at fault. Those that the
// write lacked and the server complains of go alone, and the rest stay together.
func (e *Evidence) Split(name string) [][]string {
	f := e.byName[name]
	harmed, named := map[string]bool{}, map[string]bool{}
	if r := f.standingRefusal(f.acted()); r != nil {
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
	if len(pieces) == 0 {
		size = (size + 3) / 4
	}
	return slices.AppendSeq(pieces, slices.Chunk(rest, size))
}

func causesOf(status *metav1.Status) (paths []fieldpath.Path) {
	if status == nil || status.Details == nil {
		return nil
	}
	for _, cause := range status.Details.Causes {
		if path, err := fieldpath.Parse(cause.Field); err == nil {
			paths = append(paths, path.Generic())
		}
	}
	return paths
}
