package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// stopGrace is how long a tool has between SIGTERM and SIGKILL.
const stopGrace = 2 * time.Second

var errClosed = errors.New("the tool's host is closed")

// A run is one start of the profile's command.
type run struct {
	launched
	stopped atomic.Bool
	// exited is closed once err is set and the log has all the output.
	exited chan struct{}
	err    error
}

func (r *run) running() bool {
	select {
	case <-r.exited:
		return false
	default:
		return true
	}
}

// Start runs the profile's command, if it has one, and waits until it is
// ready. ctx bounds only that wait. After Stop, it may be called again.
func (h *Host) Start(ctx context.Context) error {
	p := h.config.Profile
	if len(p.Command) == 0 {
		return nil
	}
	args, err := profile.Expand(p.Command, h.vars)
	if err != nil {
		return fmt.Errorf("command: %w", err)
	}
	program, err := h.programNamed(ctx, args[0])
	if err != nil {
		return err
	}
	ready, err := h.newReadiness()
	if err != nil {
		return err
	}
	if err := h.turn.take(ctx, h.config.Progress); err != nil {
		return err
	}
	r, err := h.startRun(exec.Command(program, args[1:]...), ready)
	if err != nil {
		return err
	}
	if err := ready.wait(ctx, r); err != nil {
		h.Stop()
		return err
	}
	return nil
}

func (h *Host) startRun(cmd *exec.Cmd, ready *readiness) (*run, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch {
	case h.closed.Err() != nil:
		return nil, errClosed
	case h.run != nil && h.run.running():
		return nil, errors.New("the tool is running already")
	}
	cmd.Stdout = io.MultiWriter(h.log, ready)
	cmd.Stderr = cmd.Stdout
	started, err := h.launch(cmd, false)
	if err != nil {
		return nil, fmt.Errorf("starting the tool: %w", err)
	}
	r := &run{launched: started, exited: make(chan struct{})}
	h.run = r
	go func() {
		defer close(r.exited)
		<-r.Done()
		if !r.stopped.Load() {
			r.err = fmt.Errorf("the tool exited: %w", cmp.Or(r.Err(), errors.New("exit status 0")))
		}
	}()
	return r, nil
}

func (h *Host) latestRun() *run {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.run
}

// Exited is closed when the started tool has ended, by Stop too. Before Start it is nil.
func (h *Host) Exited() <-chan struct{} {
	if r := h.latestRun(); r != nil {
		return r.exited
	}
	return nil
}

// ExitError says how the tool ended by itself, even with status 0. It is nil
// while the tool runs, and if it was Stop that ended it.
func (h *Host) ExitError() error {
	if r := h.latestRun(); r != nil && !r.running() {
		return r.err
	}
	return nil
}

// Stop ends the tool and its descendants, and gives up the turn at fixed ports.
func (h *Host) Stop() {
	if r := h.latestRun(); r != nil {
		select {
		case <-r.Done():
		default:
			r.stopped.Store(true)
			r.Stop(stopGrace)
		}
		<-r.exited
	}
	h.turn.release()
}
