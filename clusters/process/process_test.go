package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const roleVariable = "KUBESKEW_TEST_ROLE"

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(time.Minute)
	if role := os.Getenv(roleVariable); role != "" {
		roles[role]()
		return
	}
	os.Exit(m.Run())
}

// roles are what the test binary does as a child of a test.
var roles = map[string]func(){
	"ports": func() {
		for range 300 {
			fmt.Println(must(FreePort()))
		}
		os.Stdout.Close()
		_, _ = io.Copy(io.Discard, os.Stdin)
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func self(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// startScript returns once the script has printed a line.
func startScript(t *testing.T, script string) *Process {
	cmd := exec.Command("sh", "-c", script)
	output := must(cmd.StdoutPipe())
	p := must(Start(cmd))
	t.Cleanup(func() { p.Stop(0) })
	must(bufio.NewReader(output).ReadString('\n'))
	return p
}

func TestRunGivesOutputAndExitCode(t *testing.T) {
	g := NewWithT(t)
	var output strings.Builder
	cmd := exec.Command("sh", "-c", `echo "$GREETING"; exit 7`)
	cmd.Env, cmd.Stdout = []string{"GREETING=hello"}, &output
	var exit *exec.ExitError
	g.Expect(errors.As(Run(t.Context(), cmd), &exit)).To(BeTrue())
	g.Expect(exit.ExitCode()).To(Equal(7))
	g.Expect(output.String()).To(Equal("hello\n"))
	g.Expect(Run(t.Context(), exec.Command("/no/such/program"))).To(MatchError(os.ErrNotExist))
}

func TestRunIsNotHeldUpByAChildLeftBehind(t *testing.T) {
	var output strings.Builder
	cmd := exec.Command("sh", "-c", "sleep 600 & echo done")
	cmd.Stdout = &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	NewWithT(t).Expect(Run(t.Context(), cmd)).To(Succeed())
	NewWithT(t).Expect(output.String()).To(Equal("done\n"))
}

func TestRunStopsOnCancel(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	NewWithT(t).Expect(Run(ctx, exec.Command("sleep", "600"))).To(MatchError(context.DeadlineExceeded))
}

func TestStopAsksBeforeItKills(t *testing.T) {
	g := NewWithT(t)
	polite := startScript(t, `trap "exit 3" TERM; echo ready; while :; do sleep 0.1; done`)
	g.Expect(polite.Done()).NotTo(BeClosed())
	polite.Stop(time.Minute)
	g.Expect(polite.Err()).To(MatchError("exit status 3"))

	deaf := startScript(t, `trap "" TERM; echo ready; sleep 600`)
	deaf.Stop(50 * time.Millisecond)
	g.Expect(deaf.Err()).To(MatchError("signal: killed"))
}

func TestTempDirIsPrivateAndGoesWithAllInIt(t *testing.T) {
	g := NewWithT(t)
	parent := t.TempDir()
	bystander := filepath.Join(parent, "a")
	g.Expect(os.Mkdir(bystander, 0o700)).To(Succeed())
	dir, remove, err := TempDirIn(parent, "a $(b) 'c'\n-")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(must(os.Stat(dir)).Mode().Perm()).To(BeEquivalentTo(0o700))
	g.Expect(os.MkdirAll(filepath.Join(dir, "locked", "inner"), 0o700)).To(Succeed())
	g.Expect(os.Chmod(filepath.Join(dir, "locked"), 0o500)).To(Succeed())
	g.Expect(os.Symlink(bystander, filepath.Join(dir, "link"))).To(Succeed())
	remove()
	remove()
	g.Expect(filepath.Glob(parent + "/*")).To(ConsistOf(bystander))
}

// Of 10000 ports, two independent draws of 300 would share about nine.
func TestNoPortIsHandedOutTwice(t *testing.T) {
	g := NewWithT(t)
	other := self("ports")
	output := must(other.StdoutPipe())
	defer must(other.StdinPipe()).Close()
	defer must(Start(other)).Stop(0)
	taken := map[string]bool{}
	for _, port := range strings.Fields(string(must(io.ReadAll(output)))) {
		taken[port] = true
	}
	for range 300 {
		taken[fmt.Sprint(must(FreePort()))] = true
	}
	g.Expect(taken).To(HaveLen(600))
}

func TestAPortInUseIsNotClaimed(t *testing.T) {
	port := must(FreePort())
	claims.sockets[len(claims.sockets)-1].Close()
	listener := must(net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)))
	defer listener.Close()
	NewWithT(t).Expect(claimPort(port)).To(MatchError(syscall.EADDRINUSE))
}
