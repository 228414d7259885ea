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
	// lateness is allowed for at Close: the server logs a request after it has answered it.
	lateness = 250 * time.Millisecond
	// maxLine is well above a request and an answer of the largest size that a server takes.
	maxLine = 32 << 20
)

type follower struct {
	path   string
	file   *os.File
	reader *bufio.Reader
	// line is what has been read of a line that has not ended yet.
	line     []byte
	overlong bool
	events   translator

	stop     func()
	stopped  chan struct{}
	done     chan struct{}
	firstErr error
}

// Follow reads the log at path from its first line, and on as it grows. The
// sink gets the requests of the users that isTool accepts, and the calls, for
// anyone's request, to the webhooks that isToolWebhook accepts.
//
// isToolWebhook is given the name of a mutating webhook's configuration. A
// validating webhook shows in the log only when it denies or fails, and only
// by its own name, so it is given that.
func Follow(path string, isTool func(user string) bool, isToolWebhook func(configuration string) bool, sink record.Sink) (record.Recorder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("audit log: %w", err)
	}
	f := &follower{
		path:    path,
		file:    file,
		reader:  bufio.NewReaderSize(file, 64<<10),
		events:  translator{isTool, isToolWebhook, sink},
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

// Close reads to the end of the log. Its error says that a line was lost.
func (f *follower) Close() error {
	f.stop()
	<-f.done
	return f.firstErr
}

func (f *follower) follow() {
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
func (f *follower) catchUp() {
	atPath, pathErr := os.Stat(f.path)
	f.readLines()
	if open, err := f.file.Stat(); pathErr != nil || err != nil || os.SameFile(atPath, open) {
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

func (f *follower) readLines() {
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
		case f.overlong:
			f.note(fmt.Errorf("a line is over %d MiB", maxLine>>20))
		default:
			f.note(f.events.translate(f.line))
		}
		f.line, f.overlong = f.line[:0], false
	}
}

func (f *follower) note(err error) {
	if err != nil {
		f.firstErr = cmp.Or(f.firstErr, fmt.Errorf("audit log %s: %w", f.path, err))
	}
}
