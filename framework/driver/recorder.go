package driver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// roomForTheEnd is reserved in a recording for the events that say how it ended.
const roomForTheEnd = 8 << 20

var errFull = fmt.Errorf("the tool did more than a recording can hold, which is %d MiB", record.MaxBytes>>20)

// A recorder keeps the recording, and what the driver reads from it. It is safe for concurrent use.
type recorder struct {
	abort context.CancelCauseFunc
	// runsPods says that the tool may be waiting for the controllers and the node.
	runsPods bool

	mu        sync.Mutex
	recording *record.Recording
	size      int
	log       *timeline.Log
	activity  *activity
}

func newRecorder(job *plan.Job, header record.Header, abort context.CancelCauseFunc) *recorder {
	return &recorder{
		abort: abort, runsPods: job.Profile.Controllers, recording: &record.Recording{Header: header},
		log: timeline.NewLog(job, header), activity: newActivity(),
	}
}

// Add implements launch.Recorder.
func (r *recorder) Add(event record.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size += event.Size()
	if r.size > record.MaxBytes-roomForTheEnd && event.Tool == nil {
		r.abort(errFull)
		return
	}
	position := len(r.recording.Events)
	r.recording.Events = append(r.recording.Events, event)
	r.log.Add(event)

	switch {
	case event.Revision != nil:
		r.activity.noteVersion(event.Revision.Meta.ResourceVersion, position)
		if r.runsPods {
			r.activity.noteRevision(r.log.FixtureOfRevision(event.Revision), event.Revision)
		}
	case event.Request != nil && event.Request.IsWrite():
		r.activity.noteWrite(r.log.FixtureOf(event.Request), event.Request, position, time.Now())
	}
}

// Position implements launch.Recorder.
func (r *recorder) Position() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.recording.Events)
}

func (r *recorder) read(do func(*timeline.Log)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do(r.log)
}

func (r *recorder) withActivity(do func(*activity)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do(r.activity)
}

// ask reads one thing from the log.
func ask[T any](r *recorder, question func(*timeline.Log) T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return question(r.log)
}

// isMuted says that a write of the tool is to be turned into a dry run.
func (r *recorder) isMuted(request *record.Request) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.activity.of(r.log.FixtureOf(request)).isMuted
}
