// Package process starts programs and makes temporary folders that do not
// outlive this process, however it ends.
package process

import (
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// killScript kills the group that it is told of. Where there is a /proc, it
// then kills all that left the group but still have the mark, $1, in their
// environment, and repeats, since they may fork meanwhile.
const killScript = `
read -r group; read -r _
[ -n "$group" ] && kill -s KILL -- "-$group"
for round in 1 2 3 4 5 6 7 8 9 10; do
	marked=$(grep -lsF "$1" /proc/[0-9]*/environ)
	[ -n "$marked" ] || break
	for file in $marked; do
		file=${file#/proc/}
		kill -s KILL "${file%/environ}"
	done
done`

// outputGrace bounds the wait for pipes that an escaped descendant holds open.
const outputGrace = 10 * time.Second

// A Process is a program together with its descendants. When the program
// ends, they are killed.
type Process struct {
	done chan struct{}
	err  error

	mutex sync.Mutex
	// group is 0 once its number may belong to someone else.
	group int
}

// Start starts cmd in a process group of its own. The caller must not call cmd.Wait.
func Start(cmd *exec.Cmd) (*Process, error) { return start(cmd, false) }

func start(cmd *exec.Cmd, spareDaemons bool) (*Process, error) {
	// The name is unique, so that a descendant bears the marks of all its ancestors.
	mark := "KUBESKEW_OWNER_" + rand.Text() + "=1"
	killer, err := startGuard(killScript, mark)
	if err != nil {
		return nil, err
	}
	if !spareDaemons {
		cmd.Env = append(cmd.Environ(), mark)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A new session is a new group already, and its leader may not ask for another.
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = outputGrace
	}
	if err := cmd.Start(); err != nil {
		killer.fire()
		return nil, err
	}
	p := &Process{done: make(chan struct{}), group: cmd.Process.Pid}
	fmt.Fprintln(killer.input, p.group)
	go p.wait(cmd, killer)
	return p, nil
}

// wait reaps the program last: until then its group's number cannot be reused.
func (p *Process) wait(cmd *exec.Cmd, killer *guard) {
	awaitExit(cmd.Process.Pid)
	p.signal(syscall.SIGKILL)
	killer.fire()
	p.mutex.Lock()
	p.group = 0
	p.mutex.Unlock()
	p.err = cmd.Wait()
	close(p.done)
}

func (p *Process) signal(signal syscall.Signal) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.group != 0 {
		_ = syscall.Kill(-p.group, signal)
	}
}

// Done is closed when the program has ended and its output is copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err is what cmd.Wait returned, or nil before Done.
func (p *Process) Err() error {
	select {
	case <-p.done:
		return p.err
	default:
		return nil
	}
}

// Stop sends SIGTERM to the group and SIGKILL after grace, and waits for
// Done. With no grace it kills at once. It may be called more than once.
func (p *Process) Stop(grace time.Duration) {
	if grace > 0 {
		p.signal(syscall.SIGTERM)
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
	p.signal(syscall.SIGKILL)
	<-p.done
}

// Run starts cmd and waits for it. If ctx ends first, Run stops it and returns the cause.
func Run(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, false) }

// RunSparingDaemons is Run, but descendants that leave the process group live
// on. A container engine without a daemon starts its containers that way.
func RunSparingDaemons(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, true) }

func run(ctx context.Context, cmd *exec.Cmd, spareDaemons bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p, err := start(cmd, spareDaemons)
	if err != nil {
		return err
	}
	return p.Wait(ctx)
}

// Wait returns Err once the program has ended. If ctx ends first, Wait stops it and returns the cause.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.Done():
		return p.Err()
	case <-ctx.Done():
		p.Stop(time.Second)
		return context.Cause(ctx)
	}
}
