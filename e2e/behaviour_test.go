//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestBehaviour(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault, k8s string
		wants      []want
		twins      []string
	}{
		{"removed-api", "1.23,1.29", []want{
			{Check: "*.removed-api", K8s: "1.23", Outcome: warn, Mechanism: "removed-api"},
			{Check: "*.removed-api", K8s: "1.29", Outcome: fail, Reason: result.Removed, Says: []string{"autoscaling/v2beta2"}, Names: []string{"v2beta2/horizontalpodautoscalers"}},
		}, []string{"fallback-api"}},
		{"sleep-hook", "1.24", []want{
			{Check: "*.new-field-old-server", Outcome: fail, Reason: result.Rejected, Mechanism: "new-field-old-server", Names: []string{"preStop.sleep"}},
			// No fixture's field is to blame.
			{Check: "*.grpc-probes", Outcome: inconclusive, Reason: result.NoControl},
		}, []string{"sleep-hook-checked"}},
		{"sidecar", "1.24", []want{{Check: "*.new-field-old-server", Outcome: fail, Reason: result.Dropped, Names: []string{"restartPolicy"}}}, nil},
		{"strict-decode", "1.30", []want{{Check: "*.stays-up", Outcome: fail, Reason: result.Crashed, Mechanism: "strict-decode"}}, nil},
		{"strict-version", "1.30,1.34", []want{
			{Check: "*.stays-up", K8s: "1.30", Outcome: pass},
			{Check: "*.stays-up", K8s: "1.34", Outcome: fail, Reason: result.Crashed, Mechanism: "strict-decode", Says: []string{"emulationMajor"}},
		}, []string{"lenient-version"}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			outcome := run(t, "deployment", "v0.28", c.fault, c.k8s, "--checks", headline+",behaviour")
			outcome.WantExit(t, 1)
			outcome.Want(t, c.wants...)
			for _, twin := range c.twins {
				run(t, "deployment", "v0.28", twin, c.k8s[len(c.k8s)-len("1.30"):], "--checks", headline+",behaviour").WantClean(t)
			}
		})
	}
}

func TestWriteLoopIsOneThatFeedsItself(t *testing.T) {
	t.Parallel()
	args := []string{"--checks", "plain,behaviour", "--timeout", "8s"}
	outcome := run(t, "agent:Deployment", "v0.28", "write-loop", "1.30", args...)
	outcome.WantExit(t, 1)
	outcome.Want(t, want{Check: "behaviour.write-loop", Outcome: fail, Reason: result.Looping, Mechanism: "write-loop"})
	run(t, "agent:Deployment", "v0.28", "write-on-timer", "1.30", args...).WantClean(t)
}

func TestWriteThatChangesNothingIsOnlyANote(t *testing.T) {
	t.Parallel()
	for fault, wantsNote := range map[string]bool{"futile-patch": true, "own-fields": false, "heartbeat": false} {
		// The note needs a few repeats.
		outcome := run(t, "deployment", "v0.28", fault, "1.30", "--checks", "plain,behaviour", "--timeout", "8s", "--watch", "3s")
		outcome.WantClean(t)
		notes := strings.Join(outcome.Report.Clusters[0].Notes, "\n")
		if strings.Contains(notes, "changes nothing") != wantsNote {
			t.Errorf("%s has the notes %q", fault, notes)
		}
	}
}

func TestCompareBuilds(t *testing.T) {
	t.Parallel()
	compare := func(fault string) (whole, swap *harness.Outcome) {
		whole = harness.Command(t, "compare-builds", specimens.Profile("hashing"), "--k8s", "1.34", "--set", "fault="+fault, "--checks", "plain,*stop-signal",
			"--from", "binary="+harness.SpecimenProgram(t, "hashing-v0.20"), "--to", "binary="+harness.SpecimenProgram(t, "hashing-v0.22"))
		report, err := result.Read(filepath.Join(whole.Dir, "swap"))
		if err != nil {
			t.Fatal(err)
		}
		return whole, &harness.Outcome{Report: report}
	}
	for fault, path := range map[string]string{"typed-hash": "specimen.kubeskew.io/hash", "hash-in-name": "metadata.name"} {
		whole, swap := compare(fault)
		whole.WantExit(t, 1)
		swap.Want(t, want{Check: "upgrade.no-surprise-rollout", Outcome: fail, Reason: result.RolledOut, Mechanism: "surprise-rollout", Names: []string{path}})
		if strings.Contains(whole.Output, "PASS") || !strings.Contains(whole.Output, "The swap failed.") {
			t.Errorf("%s: want one verdict, for the comparison and the swap", fault)
		}
	}

	whole, swap := compare("chosen-fields")
	whole.WantExit(t, 0)
	swap.Want(t, want{Outcome: pass})
	whole.WantOutput(t, "stop-signal") // which the newer library fixes

	recording, err := record.Load(filepath.Join(whole.Dir, "swap", "apiserver-1.34", record.FileName(record.Swap)))
	if err != nil || !slices.ContainsFunc(recording.Events, func(e record.Event) bool {
		return e.Fixture != nil && e.Fixture.Parts[0].Check == "preserve.stop-signal"
	}) {
		t.Errorf("the swap had no fixture for the check that --checks names: %v", err)
	}
}

// The Job is rejected for a field that v0.34 no longer has. It also holds gated fields, which come from the CronJob.
func TestGatedFieldThatAJobTakesFromItsCronJobIsNotTheTools(t *testing.T) {
	t.Parallel()
	outcome := run(t, "cronjob", "v0.34", "child-typed", "1.30", "--checks", "behaviour,resource-claims-source")
	outcome.Want(t,
		want{Check: "*.resource-claims-source", Outcome: warn, Reason: result.Rejected},
		want{Check: "*.new-field-old-server", Outcome: pass})
}
