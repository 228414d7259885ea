//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestOldestLibraryLosesGRPCProbes(t *testing.T) {
	t.Parallel()
	outcome := run(t, "controller:Deployment", "v0.22", "put", "1.23", "--checks", headline, "--set", "encoding=protobuf")
	outcome.WantExit(t, 1)
	probes := []string{"livenessProbe", "readinessProbe", "startupProbe"}
	outcome.Want(t,
		want{
			Check: "preserve.grpc-probes", Kind: "Deployment", Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put",
			Says: append(probes, "must specify a handler type"), Names: probes,
		},
		want{Check: "*sleep", Outcome: notApplicable, Reason: result.ServerLacksField, Says: []string{"1.30"}},
		want{Check: "preserve.plain", Outcome: pass},
	)
}

func TestTypedPutIsLoudOrSilent(t *testing.T) {
	t.Parallel()
	outcome := run(t, "controller:Pod,Deployment,StatefulSet", "v0.28", "put", "1.29,1.30,1.34", "--checks", headline)
	outcome.WantExit(t, 1)
	hook := []string{"spec.template.spec.containers[name=app].lifecycle.preStop.sleep"}
	outcome.Want(t,
		want{Check: "*.prestop-sleep", K8s: "1.3*", Kind: "Deployment", Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put", Names: hook, Says: []string{"must specify a handler type"}},
		want{Check: "*sleep", K8s: "1.30", Kind: "StatefulSet", Outcome: fail, Reason: result.Lost},
		want{Check: "*sleep", K8s: "1.34", Kind: "StatefulSet", Outcome: fail, Reason: result.Rejected},
		want{Check: "*sleep", K8s: "1.29", Kind: "Deployment", Outcome: warn, Reason: result.Rejected},
		want{Check: "*.apparmor-profile", K8s: "1.3*", Kind: "Deployment", Outcome: fail, Reason: result.Lost, Mechanism: "typed-put"},
		want{Check: "*.apparmor-profile", K8s: "1.3*", Kind: "Pod", Outcome: fail, Reason: result.Rejected},
		// These shared an object with the refused hooks.
		want{Check: "*.grpc-probes", Outcome: pass},
		want{Check: "*.native-sidecar", Outcome: pass},
		want{Check: "*.plain", Outcome: pass},
	)

	for _, r := range outcome.Report.Results {
		if r.Check != "preserve.prestop-sleep" || r.K8s != "1.30" || r.Kind != "Deployment" {
			continue
		}
		manifest, err := os.ReadFile(filepath.Join(outcome.Dir, r.Diagnosis.Manifest))
		if err != nil || !strings.Contains(string(manifest), "preStop") || strings.Contains(string(manifest), "grpc") {
			t.Errorf("want a manifest with the hook and no other check, got %v:\n%s", err, manifest)
		}
		if r.Diagnosis.NeedsLibrary != "v0.29" || !strings.HasPrefix(r.Diagnosis.Request, "PUT ") || !strings.HasPrefix(outcome.Report.Tool.Library, "v0.28.") {
			t.Errorf("diagnosis %+v, tool %+v", r.Diagnosis, outcome.Report.Tool)
		}
	}
}

// A typed round trip must lose the fields that its library lacks, and no others.
func TestEveryCheckFailsExactlyWhenTheLibraryLacksItsField(t *testing.T) {
	t.Parallel()
	outcome := run(t, "controller", "v0.22", "put", "1.34", "--checks", "preserve,!status*")
	outcome.Want(t, want{Check: "preserve.plain", Outcome: pass})
	checks := map[string]*fixtures.Check{fixtures.Plain().ID: fixtures.Plain()}
	for _, check := range fixtures.Checks() {
		checks[check.ID] = check
	}
	for _, r := range outcome.Report.Results {
		check := checks[r.Check]
		switch damaged := r.Outcome == fail || r.Outcome == warn; {
		case r.Outcome == notApplicable:
		case r.Outcome == inconclusive, damaged == check.KnownTo(22), damaged && r.Mechanism != "typed-put":
			t.Errorf("%s on %s, of library %q: %s %s %s %q: %.200s", r.Check, r.Kind, check.Library, r.Outcome, r.Reason, r.Mechanism, r.Paths, r.Message)
		}
	}
}

func TestGatesAndStrict(t *testing.T) {
	t.Parallel()
	only := []string{"--checks", "plain,prestop-sleep"}
	strict := run(t, "deployment", "v0.28", "put", "1.29", append(only, "--strict")...)
	strict.WantExit(t, 1)
	strict.Want(t, want{Check: "*sleep", Outcome: fail, Reason: result.Rejected})

	// With nothing but a check that does not apply, nothing has passed.
	shipped := run(t, "deployment", "v0.28", "put", "1.29", "--checks", "prestop-sleep", "--gates", "default")
	shipped.WantExit(t, 3)
	shipped.Want(t, want{Outcome: notApplicable})
}

func TestPatchKeepsEverything(t *testing.T) {
	t.Parallel()
	outcome := run(t, "controller", "v0.22", "patch", "1.23,1.34", "--watch", "1s")
	outcome.WantClean(t)

	// A step that fails in a further situation changes no result, so look at the steps themselves.
	for _, cluster := range outcome.Report.Clusters {
		recording, err := record.Load(filepath.Join(outcome.Dir, cluster.Dir, record.FileName("main")))
		// It sends no resource version. Its given steps make no workload, and it has no child.
		cannotArise := []result.Situation{result.CoManaged, result.Conflict}
		if err != nil || len(cluster.Situations)+len(cannotArise) != len(result.Situations()) || !slices.Equal(cluster.SituationsNotApplicable, cannotArise) {
			t.Fatalf("%s tried %v: %v", cluster.K8s, cluster.Situations, err)
		}
		for _, event := range recording.Events {
			if event.Step != nil && event.Step.Error != "" {
				t.Errorf("%s: %s: %s", cluster.K8s, event.Step.Fixture, event.Step.Error)
			}
		}
	}
}

func TestNewestLibraryPassesTodayAndWarnsOfTomorrow(t *testing.T) {
	t.Parallel()
	outcome := run(t, "controller:Pod,StatefulSet,CronJob,Service", "v0.34", "put", "1.34", "--set", "encoding=protobuf")
	outcome.WantExit(t, 0)
	outcome.Want(t, want{Check: "*sleep", Outcome: pass}, want{Check: "future.*spec", Outcome: warn, Mechanism: "typed-put"},
		want{Check: "future.list-items", Outcome: warn, Mechanism: "typed-put"}, want{Check: "future.status", Outcome: pass})
}

func TestListReplaceKeepsOnlyPodLevelFields(t *testing.T) {
	t.Parallel()
	outcome := run(t, "deployment", "v0.28", "list-replace", "1.30", "--checks", headline+",future")
	outcome.Want(t,
		want{Check: "*sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "list-replace"},
		want{Check: "future.list-items", Outcome: warn, Mechanism: "list-replace"},
		want{Check: "future.pod-spec", Outcome: pass},
	)
}

func TestChildIsJudged(t *testing.T) {
	t.Parallel()
	run(t, "cronjob", "v0.28", "child-typed", "1.30", "--checks", headline).Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: "copy-to-child", Says: []string{"Job"}},
		want{Check: "*sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "copy-to-child"},
		want{Check: "*.grpc-probes", Outcome: pass},
	)
	run(t, "cronjob", "v0.28", "child-unstructured", "1.30").WantClean(t)
}

func TestIdleToolNeverPasses(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"idle", "exit"} {
		outcome := run(t, "deployment", "v0.28", fault, "1.30", "--timeout", "3s", "--checks", headline+",behaviour,future")
		outcome.WantExit(t, 3)
		outcome.Want(t, want{Outcome: inconclusive})
		log := strings.TrimSpace(outcome.Report.Clusters[0].ToolLog)
		if words := strings.Fields(log); len(words) == 0 || !strings.Contains(outcome.Output, words[len(words)-1]) {
			t.Errorf("%s: the output lacks the end of the log %q", fault, log)
		}
	}
}

func TestLateLossIsSeen(t *testing.T) {
	t.Parallel()
	run(t, "deployment", "v0.28", "late-loss", "1.30", "--checks", headline, "--settle", "5s").Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost},
		want{Check: "*sleep", Outcome: fail, Reason: result.Rejected},
		want{Check: "*.grpc-probes", Outcome: pass},
	)
}

func TestTriggersDoNotPileUpOnASlowTool(t *testing.T) {
	t.Parallel()
	outcome := run(t, "deployment", "v0.28", "slow", "1.30", "--checks", headline, "--settle", "4s")
	outcome.WantClean(t)
	recording, err := record.Load(record.FilesIn(filepath.Join(outcome.Dir, "apiserver-1.30"))[0])
	if err != nil {
		t.Fatal(err)
	}
	marks := map[record.FixtureState]int{}
	for _, event := range recording.Events {
		if event.Mark != nil {
			marks[event.Mark.State]++
		}
	}
	if first, repeats := marks[record.Triggered], marks[record.Retriggered]; first == 0 || repeats > first+4 {
		t.Errorf("%d triggers were repeated %d times", first, repeats)
	}
}

func TestConflictsAndRecreationAreNoFault(t *testing.T) {
	t.Parallel()
	run(t, "deployment", "v0.28", "conflict", "1.30", "--checks", headline).WantClean(t)
	run(t, "controller:Pod,Deployment,Job,Service", "v0.28", "recreate", "1.30", "--checks", headline).WantClean(t)
}
