package trial

import (
	"bytes"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A loop is the same futile write this often, over this long. A burst at start-up is none.
const (
	loopRepeats = 5
	loopSpan    = 3 * time.Second
)

// A Loop is a write that the server takes, and that changes nothing, again and again.
type Loop struct {
	Request *record.Request
	// Wanted is how the write differs from what stays stored.
	Wanted []diff.Change

	repeats int
	span    time.Duration
}

func (l Loop) proven() bool { return l.repeats >= loopRepeats && l.span >= loopSpan }

// Loops lists the write loops on fixtures and children. A status heartbeat is none.
func (s *Session) Loops() (loops []Loop) {
	for _, sub := range s.tracker.all() {
		if loop := sub.longestLoop(); loop.proven() {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (s *subject) longestLoop() (longest Loop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := map[string]*Loop{}
	for _, w := range s.writes {
		h := s.historyOf(w.child, w.name)
		if h == nil || w.Subresource != "" || w.Verb == "create" || !succeeded(&w.Request) {
			continue
		}
		// A write that changes nothing leaves the resource version as it was, so any change starts a new count.
		key := w.Method + w.URL + w.ResourceVersion + w.bodyDigest
		run := runs[key]
		if run == nil {
			runs[key] = &Loop{Request: &w.Request, repeats: 1}
			continue
		}
		run.repeats, run.span = run.repeats+1, w.Time.Sub(run.Request.Time)
		if run.repeats == 2 {
			run.Wanted = unkept(h, run.Request)
		}
		if run.repeats > longest.repeats && (len(run.Wanted) > 0 || patchesList(run.Request)) {
			longest = *run
		}
	}
	return longest
}

// unkept is how a write differs from what it left stored.
func unkept(h *history, request *record.Request) []diff.Change {
	i := h.indexOf(request.ResourceVersion)
	if i < 0 || h.revisions[i].object == nil {
		return nil
	}
	stored := h.revisions[i].object
	wanted, err := replay.Request(stored, request)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(diff.Objects(stored, wanted, h.kind.ListKeys), func(c diff.Change) bool {
		return isEmpty(c.Before) && isEmpty(c.After) || len(c.Path) == 1 && c.Path[0].Name != "spec" // protobuf has no kind
	})
}

// patchesList spots a fight with the defaults that the server puts into list items.
// Stating a label again is harmless, and so is applying the same fields.
func patchesList(request *record.Request) bool {
	return request.PatchType == types.StrategicMergePatchType && bytes.Contains(request.Body, []byte("[{"))
}
