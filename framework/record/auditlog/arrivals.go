package auditlog

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/wait"
)

// arrivals matches kubeskew's own writes with their log lines, by audit ID. Either the answer or the line may come first.
type arrivals struct {
	sync.Mutex
	seen map[string]bool
}

func (a *arrivals) note(id string, arrived bool) {
	a.Lock()
	defer a.Unlock()
	if _, known := a.seen[id]; known {
		delete(a.seen, id) // both the answer and the log line have come
	} else {
		a.seen[id] = arrived
	}
}

func (a *arrivals) missing(among []string) []string {
	a.Lock()
	defer a.Unlock()
	if among == nil {
		among = slices.Collect(maps.Keys(a.seen))
	}
	return slices.DeleteFunc(among, func(id string) bool { arrived, open := a.seen[id]; return arrived || !open })
}

// Expect says that the server has answered a write of ours with this ID.
func (f *Follower) Expect(auditID string) { f.events.own.note(auditID, false) }

// AwaitExpected returns once those writes are on record. If ctx ends first, they are no longer expected.
func (f *Follower) AwaitExpected(ctx context.Context) {
	own := f.events.own
	missing := own.missing(nil)
	_ = wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) {
		if len(missing) > 0 {
			missing = own.missing(missing)
		}
		return len(missing) == 0, nil
	})
	for _, id := range missing {
		own.note(id, true)
	}
}
