//go:build soak && linux

package soak

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubeskew/kubeskew/framework/result"
)

// The bounds of a run with an awkward tool, from the start of the tool.
const (
	mostTime   = 2 * time.Minute
	mostMemory = 500 << 20
	// The log keeps 2 MiB of each of the two starts, and says what it left out.
	mostLog = 2*(2<<20) + 1<<10
)

func TestAwkwardTools(t *testing.T) {
	never := func(kind string) want {
		return want{Check: "preserve.*", Kind: kind, Outcome: result.Inconclusive, Reason: result.NeverActed}
	}
	for _, tool := range []struct {
		profile, fault string
		fails          []string
		// unsure is set for a tool that must leave some results inconclusive.
		unsure []want
		logs   string
		// queue is the time that the tool itself needs, on top of mostTime.
		queue time.Duration
	}{
		{profile: "controller", fault: "late-loss", fails: typedLosses},
		{profile: "controller", fault: "queued-loss", fails: typedLosses, queue: 120 * 500 * time.Millisecond},
		{profile: "controller", fault: "recreate"},
		{profile: "controller", fault: "recreate-typed", fails: typedLosses},
		{profile: "controller", fault: "conflict", logs: "conflict on"},
		{profile: "controller", fault: "deployments-only", unsure: []want{{Kind: "Deployment", Outcome: result.Pass}, never("*Set"), never("*Job"), never("Pod")}},
		{profile: "deployment", fault: "flood", logs: "bytes of output are left out"},
		{profile: "deployment", fault: "ignore-sigterm"},
		{profile: "deployment", fault: "fork", logs: "forked"},
		{profile: "deployment", fault: "hang", unsure: []want{{Outcome: result.Inconclusive}}, logs: "hanging"},
	} {
		t.Run(tool.fault, func(t *testing.T) {
			t.Parallel()
			tr, timeout := trial{tool.profile, "v0.28", tool.fault, "1.30", tool.fails}, "10s"
			if tool.unsure == nil {
				timeout = "2m"
			}
			running := tr.start(t, nil, "--timeout", timeout)
			running.AwaitOutput(t, "starting the tool")
			began := time.Now()
			outcome := running.Finish(t)
			took := time.Since(began)
			if tool.unsure == nil {
				tr.wantRight(t, outcome)
			} else {
				tr.wantNothingFalse(t, outcome)
				outcome.Want(t, tool.unsure...)
			}
			log, err := os.ReadFile(filepath.Join(outcome.Dir, "apiserver-1.30", "tool.log"))
			must(t, err)
			if !strings.Contains(string(log), tool.logs) {
				t.Errorf("the tool's log lacks %q", tool.logs)
			}
			if took > mostTime+tool.queue || running.PeakMemory() > mostMemory || len(log) > mostLog {
				t.Error("the run took too much time, memory or disk")
			}
			figure(t, "%s, %.0f s, %d MB of memory, %d KB of log", outcome.Report.Verdict, took.Seconds(), running.PeakMemory()>>20, len(log)>>10)
		})
	}
}
