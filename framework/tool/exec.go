package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"github.com/kubeskew/kubeskew/framework/profile"
)

const maxStdout = 64 << 20

// ErrTooMuchOutput is why Exec kills a program that floods its standard output.
var ErrTooMuchOutput = fmt.Errorf("more than %d MiB of output", maxStdout>>20)

// Exec is one run of a program to its end.
type Exec struct {
	// Args are expanded already. Args[0] is named as in a profile's command.
	Args  []string
	Stdin []byte
	// Direct gives it the host's DirectKubeconfig or StepProxy.
	Direct bool
}

// Exec runs a one-shot tool, a filter or an exec step in the tool's
// surroundings. Standard error goes to the log, and its end into the error,
// which wraps an *exec.ExitError if the program ran and failed.
func (h *Host) Exec(ctx context.Context, e Exec) (stdout []byte, err error) {
	if len(e.Args) == 0 {
		return nil, errors.New("exec: no program")
	}
	if !h.beginExec() {
		return nil, errClosed
	}
	defer h.execs.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(h.closed, func() { cancel(errClosed) })()

	program, err := h.programNamed(ctx, e.Args[0])
	if err != nil {
		return nil, err
	}
	r := h.latestRun()
	besideTool := r != nil && r.running()
	if !besideTool && len(h.turn.ports) > 0 {
		h.oneShots.Lock()
		defer h.oneShots.Unlock()
		if err := h.turn.take(ctx, h.config.Progress); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	output := &limitedBuffer{overflow: func() { cancel(ErrTooMuchOutput) }}
	stderr := &tail{size: logPart}
	log := io.MultiWriter(h.log, stderr)
	cmd := exec.Command(program, e.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(e.Stdin), output, log
	started, err := h.launch(cmd, e.Direct)
	if err != nil {
		return nil, err
	}
	err = started.Wait(ctx)
	if output.overflowed {
		return nil, fmt.Errorf("%s: %w", filepath.Base(program), ErrTooMuchOutput)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", filepath.Base(program), err)
		if end := LastLines(stderr.bytes()); end != "" {
			err = fmt.Errorf("%w: %s", err, end)
		}
	}
	return output.content, err
}

func (h *Host) beginExec() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.closed.Err() != nil {
		return false
	}
	h.execs.Add(1)
	return true
}

// programNamed finds a program. For the profile's command, it returns the file that Resolve found.
func (h *Host) programNamed(ctx context.Context, name string) (string, error) {
	p := h.config.Profile
	if len(p.Command) > 0 && h.config.Program != "" {
		if command, err := profile.Expand(p.Command[0], h.vars); err == nil && command == name {
			return h.config.Program, nil
		}
	}
	return find(ctx, p, name, h.config.CacheDir, h.config.Progress)
}

// limitedBuffer keeps up to maxStdout bytes.
type limitedBuffer struct {
	content    []byte
	overflow   func()
	overflowed bool
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if len(b.content)+len(data) > maxStdout {
		b.overflowed = true
		b.overflow()
		return 0, ErrTooMuchOutput
	}
	b.content = append(b.content, data...)
	return len(data), nil
}
