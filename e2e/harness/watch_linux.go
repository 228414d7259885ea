package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// patience is for a starved machine. Nothing here takes a tenth of it on an idle one.
const patience = 5 * time.Minute

// A Watched command has a temporary folder of its own, and all its descendants are noted.
type Watched struct {
	*Process
	temp string
	stop func()

	mu   sync.Mutex
	seen map[identity]bool
	peak int
}

// identity tells a process from a later one with its number.
type identity struct {
	pid   int
	start uint64
}

// StartWatched is Start, for a command that must leave nothing behind.
func StartWatched(t testing.TB, env []string, args ...string) *Watched {
	t.Helper()
	// Not t.TempDir, whose long path leaves no room for a socket's.
	temp, err := os.MkdirTemp("", "watched")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(temp) })
	w := &Watched{Process: Start(t, append([]string{"TMPDIR=" + temp}, env...), args...), temp: temp, seen: map[identity]bool{}}
	stopped := make(chan struct{})
	w.stop = sync.OnceFunc(func() { close(stopped) })
	t.Cleanup(w.stop)
	go func() {
		for {
			w.family()
			select {
			case <-stopped:
				return
			case <-time.After(500 * time.Millisecond):
			}
		}
	}()
	return w
}

// family lists the command and those of its descendants that still run, orphans included.
func (w *Watched) family() (family []procfs.Proc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	all, _ := procfs.AllProcs()
	stats := map[int]procfs.ProcStat{}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && stat.State != "Z" {
			stats[p.PID] = stat
		}
	}
	var belongs func(pid int) bool
	belongs = func(pid int) bool {
		stat, runs := stats[pid]
		isCommand := pid == w.Cmd.Process.Pid && stat.PPID == os.Getpid()
		return runs && (isCommand || w.seen[identity{pid, stat.Starttime}] || belongs(stat.PPID))
	}
	memory := 0
	for _, p := range all {
		if stat := stats[p.PID]; belongs(p.PID) {
			family, w.seen[identity{p.PID, stat.Starttime}] = append(family, p), true
			if stat.Comm == "kubeskew" {
				memory += stat.ResidentMemory()
			}
		}
	}
	w.peak = max(w.peak, memory)
	return family
}

// PeakMemory is the most bytes that kubeskew's own processes were seen to hold together.
func (w *Watched) PeakMemory() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.peak
}

// Await fails the test unless the condition comes to hold.
func (w *Watched) Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if (w.ended() || time.Now().After(deadline)) && !holds() {
			t.Fatalf("waited in vain for %s:\n%s", what, w.Output())
		}
	}
}

func (w *Watched) ended() bool {
	p, err := procfs.NewProc(w.Cmd.Process.Pid)
	if err != nil {
		return true
	}
	stat, err := p.Stat()
	return err != nil || stat.State == "Z"
}

// AwaitOutput waits until the command has printed this.
func (w *Watched) AwaitOutput(t testing.TB, text string) {
	t.Helper()
	w.Await(t, text, func() bool { return strings.Contains(w.Output(), text) })
}

// Send signals the command itself.
func (w *Watched) Send(t testing.TB, signal syscall.Signal) {
	t.Helper()
	w.family()
	if err := w.Cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

// SendBelow signals the descendants, or the command, whose command line has this text.
func (w *Watched) SendBelow(t testing.TB, text string, signal syscall.Signal) {
	t.Helper()
	found := false
	for _, p := range w.family() {
		if strings.Contains(commandLine(p), text) && syscall.Kill(p.PID, signal) == nil {
			found = true
		}
	}
	if !found {
		t.Fatalf("no descendant has %q in its command line:\n%s", text, w.Output())
	}
}

func commandLine(p procfs.Proc) string {
	args, _ := p.CmdLine()
	return strings.Join(args, " ")
}

// Finish waits for the command, and fails the test if a process or a temporary file outlives it.
func (w *Watched) Finish(t testing.TB) *Outcome {
	t.Helper()
	for deadline := time.Now().Add(patience); !w.ended(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still running after %s:\n%s", patience, w.Output())
		}
	}
	w.stop()
	// After kill -9, the guards need a moment.
	left := w.leftovers()
	for deadline := time.Now().Add(time.Minute); len(left) > 0 && time.Now().Before(deadline); left = w.leftovers() {
		time.Sleep(100 * time.Millisecond)
	}
	if len(left) > 0 {
		t.Errorf("left behind:\n%s", strings.Join(left, "\n"))
	}
	return w.Process.Finish(t)
}

func (w *Watched) leftovers() []string {
	left, _ := filepath.Glob(filepath.Join(w.temp, "*"))
	if w.Dir != "" {
		drafts, _ := filepath.Glob(filepath.Join(w.Dir, ".*"))
		left = append(left, drafts...)
	}
	for _, p := range w.family() {
		left = append(left, commandLine(p))
	}
	// A process that was orphaned between two looks still has our variable.
	all, _ := procfs.AllProcs()
	for _, p := range all {
		if env, _ := p.Environ(); slices.Contains(env, "TMPDIR="+w.temp) {
			left = append(left, commandLine(p))
		}
	}
	return left
}
