//go:build soak && linux

package soak

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/record"
)

// lastLoss does its only harm in the last quiet period. Earlier, a later step would give it the time that it needs.
var lastLoss = trial{"deployment", "v0.28", "last-loss", "1.30", typedLosses}

// signalBeforeLastLoss starts a run, and signals some of its processes between the last clean write and the harm.
func signalBeforeLastLoss(t *testing.T, commandLine string, signal syscall.Signal) *harness.Watched {
	t.Helper()
	running := lastLoss.start(t, nil, "--checks", "plain,apparmor-profile", "--settle", "4s")
	running.Await(t, "the last clean write", func() bool { return strings.Contains(toolLogOf(running), "a sweep is due") })
	time.Sleep(200 * time.Millisecond) // for the quiet period to begin
	running.SendBelow(t, commandLine, signal)
	if strings.Contains(toolLogOf(running), "sweeping") {
		t.Error("the signal came too late")
	}
	return running
}

// A stall for longer than --settle must not hide the loss.
func TestStalls(t *testing.T) {
	for name, stalled := range map[string]string{"machine": "", "server": "--etcd-servers"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			running := signalBeforeLastLoss(t, stalled, syscall.SIGSTOP)
			time.Sleep(10 * time.Second)
			running.SendBelow(t, stalled, syscall.SIGCONT)
			outcome := running.Finish(t)
			lastLoss.wantRight(t, outcome)

			events := mainRecording(t, outcome).Events
			firstPut := slices.IndexFunc(events, isPut)
			if firstPut < 0 || slices.ContainsFunc(events[firstPut:], func(e record.Event) bool { return e.Step != nil }) {
				t.Error("want the loss after the scenario's last step")
			}
			figure(t, "the loss was caught")
		})
	}
}

// A tool that dies after its clean writes never gets to the harmful ones.
func TestToolKilledBeforeItSettles(t *testing.T) {
	t.Parallel()
	outcome := signalBeforeLastLoss(t, "--fault=last-loss", syscall.SIGKILL).Finish(t)
	unsure := lastLoss.wantNothingFalse(t, outcome)

	events := mainRecording(t, outcome).Events
	isCrash := func(e record.Event) bool { return e.Tool != nil && e.Tool.State == record.Crashed }
	if !slices.ContainsFunc(events, isCrash) || slices.ContainsFunc(events, isPut) {
		t.Error("want a recording in which the tool died before any harm")
	}
	figure(t, "no false pass; %d of %d results are inconclusive", unsure, len(outcome.Report.Results))
}

func isPut(event record.Event) bool { return event.Request != nil && event.Request.Verb == "update" }

// toolLogOf reads the log of a run that is still going on. It is empty until the tool has started.
func toolLogOf(running *harness.Watched) string {
	logs, _ := filepath.Glob(filepath.Join(running.Dir, ".draft-*", "*", "tool.log"))
	if len(logs) == 0 {
		return ""
	}
	log, _ := os.ReadFile(logs[0])
	return string(log)
}

func mainRecording(t *testing.T, outcome *harness.Outcome) *record.Recording {
	t.Helper()
	recording, err := record.Load(filepath.Join(outcome.Dir, outcome.Report.Clusters[0].Dir, record.FileName("main")))
	must(t, err)
	return recording
}
