//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubeskew/kubeskew/framework/result"
)

func TestFieldThatSilentlyStopsTheToolFailsAlone(t *testing.T) {
	t.Parallel()
	const guilty = "preserve.status-observed-generation"
	args := []string{"--checks", "plain,prestop-sleep,status*", "--timeout", "8s"}
	outcome := run(t, "lister:Pod", "v0.28", "stall", "1.34", args...)
	outcome.WantExit(t, 1)
	outcome.Want(t, want{Check: guilty, Outcome: fail, Reason: result.Blocked, Situation: result.Existing})
	for _, r := range outcome.Report.Results {
		if r.Check != guilty && r.Outcome != pass && r.Outcome != notApplicable {
			t.Errorf("want no other finding, got %+v", r)
		}
	}
	run(t, "lister:Pod", "v0.28", "warn", "1.34", args...).WantClean(t)
}

func TestBatchOnWhichAWebhookTimesOutIsSplit(t *testing.T) {
	t.Parallel()
	outcome := run(t, "webhook-slow", "v0.28", "slow-on-big", "1.30", "--checks", "preserve,!status*")
	outcome.WantClean(t)
	outcome.Want(t, want{Check: "*sleep", Outcome: pass}, want{Check: "*.apparmor-profile", Outcome: pass})

	logs, err := filepath.Glob(filepath.Join(outcome.Dir, outcome.Report.Clusters[0].Dir, "*.log"))
	showsATimeout := func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && bytes.Contains(text, []byte("a long review"))
	}
	if err != nil || !slices.ContainsFunc(logs, showsATimeout) {
		t.Errorf("no batch was big enough to time out, by %v: %v", logs, err)
	}
}
