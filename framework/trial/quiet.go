package trial

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	beatInterval = 100 * time.Millisecond
	// What a beat takes beyond this is a stall of the machine or the server, in which the tool could not write.
	longestBeat = 250 * time.Millisecond
)

// A quietClock measures the quiet period. It counts only time in which the server answered.
type quietClock struct {
	mu       sync.Mutex
	counted  time.Duration
	lastBeat time.Time
	lastWork time.Duration
}

func (c *quietClock) now() time.Duration { return c.counted + min(time.Since(c.lastBeat), longestBeat) }

func (c *quietClock) beat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counted, c.lastBeat = c.now(), time.Now()
}

// restart begins the quiet period anew, for all fixtures.
func (c *quietClock) restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastWork = c.now()
}

// quiet is the time since the last restart.
func (c *quietClock) quiet() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now() - c.lastWork
}

// keepTime beats whenever the server answers. An error is an answer too.
func (s *Session) keepTime(ctx context.Context) {
	namespaces := s.lab.metadata.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"})
	for ctx.Err() == nil {
		_, _ = namespaces.Get(ctx, s.lab.namespace, metav1.GetOptions{})
		s.tracker.clock.beat()
		pause(ctx, beatInterval)
	}
}
