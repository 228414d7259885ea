package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A guard is a shell that cleans up when its input closes. The kernel closes
// that pipe when we die, so the guard acts even after kill -9.
type guard struct {
	shell *exec.Cmd
	input io.WriteCloser
}

// startGuard runs script with arguments as $1 and so on.
func startGuard(script string, arguments ...string) (*guard, error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM\n" + script, "kubeskew-guard"}, arguments...)...)
	// In its own session and without our KUBESKEW_OWNER_ variables, the guard survives whatever kills us.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	shell.Dir = "/"
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, fmt.Errorf("starting a clean-up guard: %w", err)
	}
	return &guard{shell: shell, input: input}, nil
}

// fire makes the guard clean up now, and waits for it.
func (g *guard) fire() {
	g.input.Close()
	_ = g.shell.Wait()
}
