//go:build e2e && linux

package e2e

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// startEndless returns once a run that will not end by itself has its server, its tool and the tool's children up.
func startEndless(t *testing.T) *harness.Watched {
	t.Helper()
	args := []string{"--k8s", "1.30", "--checks", "plain", "--settle", "1h"}
	running := harness.StartWatched(t, nil, slices.Concat([]string{"run"}, harness.Specimen(t, "deployment", "v0.28", "fork"), args)...)
	running.AwaitOutput(t, "1.30  testing")
	return running
}

func TestCtrlCLeavesOnlyAnInconclusiveReport(t *testing.T) {
	t.Parallel()
	running := startEndless(t)
	running.Send(t, syscall.SIGINT)
	outcome := running.Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t, want{Outcome: inconclusive, Reason: result.Interrupted})
}

func TestKillLeavesNothing(t *testing.T) {
	t.Parallel()
	running := startEndless(t)
	running.Send(t, syscall.SIGKILL)
	if files, err := os.ReadDir(running.Finish(t).Dir); err != nil || len(files) > 0 {
		t.Errorf("--out holds %v, %v", files, err)
	}
}
