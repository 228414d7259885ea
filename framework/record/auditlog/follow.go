// Package auditlog learns from an API server's audit log what a tool inside
// the cluster did.
package auditlog

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/framework/record"
)

const (
	pollInterval = 20 * time.Millisecond
	// lateness is how long Close waits for the last lines: the server logs a request after it has answered it.
	lateness = 250 * time.Millisecond
	// maxLine is well above a request and an answer of the largest size that a server takes.
	maxLine = 32 << 20
)

// A Follower records what an audit log tells of a tool.
type Follower struct {
	path   string
	file   *os.File
	reader *bufio.Reader
	// line is what has been read of a line that has not ended yet.
	line     []byte
	overlong bool
	// stale marks a line that began before Follow.
	stale  bool
	events translator

	stop     func()
	stopped  chan struct{}
	done     chan struct{}
	firstErr error
}

// Tool tells which events are about the tool.
type Tool struct {
	IsUser func(name string) bool
	// HasWebhook is given the name of a mutating webhook's configuration, or of a validating webhook itself.
	HasWebhook func(name string) bool
	// Validators names the validating webhooks that a write must have passed. The log shows one only when it denies or fails.
	Validators func(write record.Admission, labels map[string]string) []string
}

// Follow reads the log at path from its present end, as it grows. The sink gets
// the tool's requests, and the calls to its webhooks for anyone's request.
func Follow(path string, tool Tool, sink record.Sink) (*Follower, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("audit log: %w", err)
	}
	stale, err := skipToEnd(file)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("audit log: %w", err)
	}
	f := &Follower{
		stale:   stale,
		path:    path,
		file:    file,
		reader:  bufio.NewReaderSize(file, 64<<10),
		events:  translator{tool, sink, &arrivals{seen: map[string]bool{}}},
		stopped: make(chan struct{}),
		done:    make(chan struct{}),
	}
	f.stop = sync.OnceFunc(func() {
		time.Sleep(lateness)
		close(f.stopped)
	})
	go f.follow()
	return f, nil
}

// skipToEnd passes over what an existing cluster logged before the run, which can be gigabytes.
func skipToEnd(file *os.File) (midLine bool, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return false, err
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return last[0] != '\n', err
}

// Close reads to the end of the log. Its error says that a line was lost.
func (f *Follower) Close() error {
	f.stop()
	<-f.done
	return f.firstErr
}

func (f *Follower) follow() {
	defer close(f.done)
	defer func() { f.file.Close() }()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			f.catchUp()
		case <-f.stopped:
			f.catchUp()
			return
		}
	}
}

// catchUp reads all that there is, and goes on to a new file if the log was rotated.
func (f *Follower) catchUp() {
	atPath, pathErr := os.Stat(f.path)
	f.readLines()
	position, _ := f.file.Seek(0, io.SeekCurrent)
	open, err := f.file.Stat()
	if err == nil && open.Size() < position {
		f.note(errors.New("it was cut short during the run, so requests may be missing"))
	}
	if pathErr != nil || err != nil || os.SameFile(atPath, open) {
		return
	}
	next, err := os.Open(f.path)
	if err != nil {
		f.note(err)
		return
	}
	f.file.Close()
	f.file = next
	f.reader.Reset(next)
	f.readLines()
}

func (f *Follower) readLines() {
	for {
		piece, err := f.reader.ReadSlice('\n')
		if f.overlong = f.overlong || len(f.line)+len(piece) > maxLine; !f.overlong {
			f.line = append(f.line, piece...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			f.note(err)
			return
		case f.stale:
		case f.overlong:
			f.note(fmt.Errorf("a line is over %d MiB", maxLine>>20))
		default:
			f.note(f.events.translate(f.line))
		}
		f.line, f.overlong, f.stale = f.line[:0], false, false
	}
}

func (f *Follower) note(err error) {
	if err != nil {
		f.firstErr = cmp.Or(f.firstErr, fmt.Errorf("audit log %s: %w", f.path, err))
	}
}
