package driver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

const (
	// writesThatAdvance is how many writes to a fixture, per trigger, count as progress. Some healthy tools never go quiet.
	writesThatAdvance = 4
	// beatInterval is as long as longestBeat allows, since beats are most of what an idle cluster costs.
	beatInterval = 200 * time.Millisecond
	// A longer gap between beats means that the machine or server stalled. The excess does not count as quiet time.
	longestBeat = 250 * time.Millisecond
	// roomForTheEnd is reserved in a recording for the events that say how it ended.
	roomForTheEnd = 8 << 20
)

var errFull = fmt.Errorf("the tool did more than a recording can hold, which is %d MiB", record.MaxBytes>>20)

// A recorder keeps the recording, and tells those who wait how far each fixture has got. It is safe for concurrent use.
type recorder struct {
	abort context.CancelCauseFunc

	mu        sync.Mutex
	recording record.Recording
	size      int
	evidence  *judge.Evidence
	// changed has a channel for each fixture that someone waits on, which its next event closes.
	changed map[string]chan struct{}

	// advanced is when the tool last made progress on any fixture.
	// quietSince is that moment on the quiet clock, counted, which runs only while the server answers.
	advanced, lastBeat  time.Time
	counted, quietSince time.Duration
	// lulls are the past gaps in progress that lasted at least settle, on the quiet clock.
	lulls  [][2]time.Duration
	settle time.Duration
	// lastChange is when the tool last changed each fixture, or was last given cause to.
	lastChange map[string]time.Duration
	// writes also counts those that changed nothing.
	changes, writes map[string]int
}

func newRecorder(job *plan.Job, name string, abort context.CancelCauseFunc) *recorder {
	r := &recorder{
		abort: abort, settle: job.Settle, recording: record.Recording{Header: HeaderOf(job, name)},
		changed: map[string]chan struct{}{}, lastChange: map[string]time.Duration{}, changes: map[string]int{}, writes: map[string]int{},
	}
	r.evidence = judge.Read(job, &r.recording)
	return r
}

// Add implements launch.Recorder.
func (r *recorder) Add(event record.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size += event.Size(); r.size > record.MaxBytes-roomForTheEnd && event.Tool == nil {
		r.abort(errFull)
		return
	}
	r.recording.Events = append(r.recording.Events, event)
	name := r.evidence.Add(event)
	if changed := r.changed[name]; changed != nil {
		close(changed)
		delete(r.changed, name)
	}
	if name != "" && event.Request != nil {
		r.countWrite(name, event.Request)
	}
}

// countWrite takes a write as progress even if it changed nothing or failed: the tool is working through a queue,
// and a harmful write may be next.
func (r *recorder) countWrite(name string, request *record.Request) {
	changes, turns := r.evidence.Changes(name)
	advances := false
	if request.Subresource != "status" {
		r.writes[name]++
		advances = r.writes[name] <= writesThatAdvance*turns
	}
	if changes > r.changes[name] {
		r.changes[name], r.lastChange[name] = changes, r.now()
		advances = advances || changes <= writesThatAdvance*turns
	}
	if advances {
		r.endLull()
	}
}

// Position implements launch.Recorder.
func (r *recorder) Position() (position int) {
	r.read(func(*judge.Evidence) { position = len(r.recording.Events) })
	return position
}

func (r *recorder) read(do func(*judge.Evidence)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do(r.evidence)
}

// follow gives a fixture's progress, and a channel that is closed when that may have changed.
func (r *recorder) follow(name string) (judge.Progress, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changed[name] == nil {
		r.changed[name] = make(chan struct{})
	}
	return r.evidence.Progress(name), r.changed[name]
}

func (r *recorder) now() time.Duration { return r.counted + min(time.Since(r.lastBeat), longestBeat) }

func (r *recorder) beat() {
	r.read(func(*judge.Evidence) { r.counted, r.lastBeat = r.now(), time.Now() })
}

func (r *recorder) endLull() {
	if now := r.now(); now-r.quietSince >= r.settle && r.settle > 0 {
		r.lulls = append(r.lulls, [2]time.Duration{r.quietSince, now})
	}
	r.advanced, r.quietSince = time.Now(), r.now()
}

// advance restarts the timeout. It also restarts the quiet period of the named fixtures, and of any that has not completed one.
func (r *recorder) advance(names ...string) {
	r.read(func(*judge.Evidence) {
		r.endLull()
		for _, name := range names {
			r.lastChange[name] = r.quietSince
		}
	})
}

// sinceAdvance gives the time since the last progress, on the wall clock and on the quiet clock.
func (r *recorder) sinceAdvance() (idle, quiet time.Duration) {
	r.read(func(*judge.Evidence) { idle, quiet = time.Since(r.advanced), r.now()-r.quietSince })
	return idle, quiet
}

// sinceChange counts the tool's changes to a fixture, and gives the time since the last and the longest lull in that time.
// A lull that has ended still counts, or the fixtures that go on first would keep the others waiting.
func (r *recorder) sinceChange(name string) (changes int, unchanged, lull time.Duration) {
	r.read(func(*judge.Evidence) {
		since := r.lastChange[name]
		changes, unchanged, lull = r.changes[name], r.now()-since, r.now()-max(r.quietSince, since)
		for _, ended := range r.lulls {
			lull = max(lull, ended[1]-max(ended[0], since))
		}
	})
	return changes, unchanged, lull
}
