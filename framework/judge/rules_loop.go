package judge

import (
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A write is a loop once it has repeated this often and for this long. A short burst at start-up is not.
const (
	loopRepeats = 5
	loopSpan    = 3 * time.Second
)

// A loop is a write that the server takes, and that changes nothing, again and again.
type loop struct {
	write *write
	// unkept is how the write differs from what stays stored.
	unkept   []damage
	examined bool
	repeats  int
	span     time.Duration
}

func (l loop) proven() bool { return l.repeats >= loopRepeats && l.span >= loopSpan }

func loops(q *inquiry) *Finding {
	for _, f := range q.fixtures {
		if l, _ := f.longestLoop(); l.proven() {
			const message = "the tool sends the same write again and again, and it changes nothing"
			return q.explainConduct(result.Looping, writeLoop, message, l.unkept, source{write: l.write})
		}
	}
	return nil
}

// restlessTail is how many of a fixture's last changes are looked at. A third of them must make new pods.
const restlessTail = 6

// neverRests finds a tool that was still causing rollouts when the driver stopped waiting, or the recording was full.
func neverRests(q *inquiry) *Finding {
	for _, f := range q.fixtures {
		count := f.restless
		if q.broke != nil && q.broke.State == record.Flooded && len(f.changes) > 3*restlessTail {
			count = len(f.changes)
		}
		var rollouts []damage
		var writes int
		for _, w := range f.changes[max(0, count-restlessTail):count] {
			if index, seen := w.history.indexOf[w.ResourceVersion]; seen && len(rolloutIn(w.history, index, w)) > 0 {
				rollouts, writes = rolloutIn(w.history, index, w), writes+1
			}
		}
		if writes >= restlessTail/3 {
			const message = "the tool never stops changing a pod template or making workloads, and each time new pods start"
			found := q.explainConduct(result.Looping, writeLoop, message, rollouts, rollouts[0].source)
			found.Diagnosis.Remedy = "Write only what differs from the stored object, and keep times and counters out of the pod template and of names."
			return found
		}
	}
	return nil
}

// longestLoop finds the longest run of one write that changes nothing, and counts all such repeats.
// It skips subresources: a status heartbeat is not a loop.
func (f *fixture) longestLoop() (longest loop, all int) {
	runs := map[string]*loop{}
	for _, w := range f.writes {
		if w.Subresource != "" || w.Verb == "create" || !w.Succeeded() || len(w.history.answered[w.ResourceVersion]) < 2 {
			continue
		}
		// A write that changes nothing leaves the resource version as it was, so any change starts a new count.
		key := w.Method + w.URL + w.ResourceVersion + string(w.Body)
		run := runs[key]
		if run == nil {
			runs[key] = &loop{write: w, repeats: 1}
			continue
		}
		if !run.examined {
			run.unkept, run.examined = unkept(w), true
		}
		if len(run.unkept) == 0 && !patchesList(w) {
			continue
		}
		// A step of kubeskew's also starts a new count: a tool may go over all its objects whenever one changes.
		if all++; w.stepsBefore != run.write.stepsBefore {
			run.write, run.repeats = w, 0
		}
		if run.repeats, run.span = run.repeats+1, w.Time.Sub(run.write.Time); !longest.proven() && (run.repeats > longest.repeats || run.proven()) {
			longest = *run
		}
	}
	return longest, all
}

func unkept(w *write) (all []damage) {
	index, seen := w.history.indexOf[w.ResourceVersion]
	if !seen {
		return nil
	}
	stored := w.history.object(index)
	wanted, err := replay.Request(stored, w.Request)
	if err != nil {
		return nil
	}
	for _, c := range diff.Objects(stored, wanted, w.history.kind.ListKeys) {
		all = append(all, damage{Change: c})
	}
	return slices.DeleteFunc(all, func(d damage) bool {
		return isEmpty(d.Before) && isEmpty(d.After) || len(d.Path) == 1 && d.Path[0].Name != "spec" // protobuf has no kind
	})
}

var listOfObjects = regexp.MustCompile(`\[\s*\{`)

// patchesList spots a fight with the defaults that the server puts into list items.
// Stating a label again is harmless, and so is applying the same fields.
func patchesList(w *write) bool {
	return w.PatchType == types.StrategicMergePatchType && listOfObjects.Match(w.Body)
}
