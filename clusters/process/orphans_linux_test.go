//go:build e2e

package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// unrulyFamily prints four process IDs. All ignore SIGTERM; one has no
// environment, one a session of its own, and one is a daemon that keeps writing.
const unrulyFamily = `
trap "" TERM INT HUP
env -i sh -c 'echo $$; exec sleep 600' &
setsid sh -c 'echo $$; exec sleep 600' &
(setsid sh -c 'echo $$; while :; do mkdir -p "$0/again"; sleep 0.05; done' "$1" &)
echo $$; wait`

const familySize = 4

func init() {
	roles["parent"] = func() { raise(self("worker")) }
	roles["worker"] = func() {
		dir, _, err := TempDir("worker-")
		raise(exec.Command("sh", "-c", unrulyFamily, "sh", must(dir, err)))
	}
}

// raise starts a child and never cleans up. It panics when a line comes.
func raise(child *exec.Cmd) {
	dir, _, err := TempDir("raise-")
	child.Dir, child.Stdout = must(dir, err), os.Stdout
	// Without the marks of its ancestors, a child has only its own parent's guard.
	child.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), roleVariable + "=worker"}
	p := must(Start(child))
	if _, err := bufio.NewReader(os.Stdin).ReadString('\n'); err == nil {
		panic("as the test asks")
	}
	<-p.Done()
}

func readFamily(output io.Reader) (pids []string) {
	lines := bufio.NewReader(output)
	for range familySize {
		pids = append(pids, strings.TrimSpace(must(lines.ReadString('\n'))))
	}
	return pids
}

func living(pids []string) (alive []string) {
	for _, pid := range pids {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			alive = append(alive, string(stat))
		}
	}
	return alive
}

func TestNothingOutlivesAParent(t *testing.T) {
	// A shell ignores SIGINT for its background jobs. Children inherit that unless we handle it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	t.Cleanup(func() { signal.Reset(os.Interrupt) })
	for name, end := range map[string]func(pid int, input io.Writer) error{
		"kill -9":              func(pid int, _ io.Writer) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"kill -9 of its group": func(pid int, _ io.Writer) error { return syscall.Kill(-pid, syscall.SIGKILL) },
		"Ctrl-C":               func(pid int, _ io.Writer) error { return syscall.Kill(-pid, syscall.SIGINT) },
		"panic":                func(_ int, input io.Writer) error { _, err := fmt.Fprintln(input); return err },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			temporary := t.TempDir()
			parent := self("parent")
			parent.Env = append(parent.Env, "TMPDIR="+temporary)
			parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			input, output := must(parent.StdinPipe()), must(parent.StdoutPipe())
			g.Expect(parent.Start()).To(Succeed())
			family := readFamily(output)
			g.Expect(living(family)).To(HaveLen(familySize))
			g.Expect(os.ReadDir(temporary)).To(HaveLen(3))

			g.Expect(end(parent.Process.Pid, input)).To(Succeed())
			g.Expect(parent.Wait()).NotTo(Succeed())
			g.Eventually(living).WithArguments(family).Should(BeEmpty())
			g.Eventually(os.ReadDir).WithArguments(temporary).Should(BeEmpty())
		})
	}
}

func TestStopEndsAllDescendantsAndNoOneElse(t *testing.T) {
	g := NewWithT(t)
	bystander := startScript(t, "echo ready; sleep 600")
	cmd := exec.Command("sh", "-c", unrulyFamily, "sh", t.TempDir())
	output := must(cmd.StdoutPipe())
	p := must(Start(cmd))
	family := readFamily(output)
	g.Expect(living(family)).To(HaveLen(familySize))
	p.Stop(1)
	g.Eventually(living).WithArguments(family).Should(BeEmpty())
	g.Expect(bystander.Done()).NotTo(BeClosed())
}
