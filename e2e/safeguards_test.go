//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A tool that hangs writes nothing harmful, and is as quiet as one that has finished.
func TestToolThatHangsLateNeverPasses(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"hang-at-restart", "hang-at-deletion"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			outcome := run(t, "deployment", "v0.28", fault, "1.30", "--checks", "plain,apparmor-profile", "--timeout", "8s")
			wantInToolLog(t, outcome, "hanging")
			outcome.WantExit(t, 3)
			outcome.Want(t, want{Outcome: inconclusive, Reason: result.NeverActed})
		})
	}
}

// This tool hangs at its restart too, but only for the lock that its first process left.
func TestToolThatWaitsForItsOwnLockIsRestartedWithoutIt(t *testing.T) {
	t.Parallel()
	outcome := run(t, "deployment", "v0.28", "lock-with-data", "1.30", "--checks", "plain,apparmor-profile,behaviour", "--timeout", "8s")
	wantInToolLog(t, outcome, "waiting for the lock")
	outcome.WantClean(t)
	outcome.Want(t, want{Check: "*.apparmor-profile", Outcome: pass})
}

func TestStaleChildIsNoSkewIfOldFieldsFareNoBetter(t *testing.T) {
	t.Parallel()
	outcome := run(t, "operator", "v0.28", "few-edits", "1.30", "--checks", "plain,apparmor-profile", "--timeout", "8s")
	wantInToolLog(t, outcome, "ignoring an edit")
	outcome.WantClean(t)
	outcome.Want(t, want{Check: "*.apparmor-profile", Case: "update", Outcome: pass})
}

func wantInToolLog(t *testing.T, outcome *harness.Outcome, text string) {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(outcome.Dir, outcome.Report.Clusters[0].Dir, "tool.log"))
	if err != nil || !strings.Contains(string(log), text) {
		t.Errorf("the tool's log lacks %q: %v", text, err)
	}
}
