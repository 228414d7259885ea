//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	hostIPs      = "preserve.status-host-ips"
	volumeMounts = "preserve.status-volume-mounts"
	plainStatus  = "preserve.status"
)

func TestAnnotationSetByATypedStatus(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Pod", "v0.22", "status-put", "1.34")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		want{Check: "*.status-resource-claims", Outcome: fail, Reason: result.Lost, Mechanism: "status-put", Names: []string{"status.resourceClaimStatuses"}},
		want{Check: hostIPs, Outcome: fail, Reason: result.Lost, Mechanism: "status-put", Names: []string{"status.hostIPs"}},
		want{Check: "future.status", Outcome: warn, Mechanism: "status-put"},
		want{Check: plainStatus, Outcome: pass},
		// The server takes no spec from such a write.
		want{Check: "*sleep", Outcome: pass},
		want{Check: "future.pod-spec", Outcome: pass},
	)
	twin := run(t, "agent:Pod", "v0.22", "status-patch", "1.34")
	twin.WantClean(t)
	twin.Want(t, want{Check: hostIPs, Outcome: pass}, want{Check: "future.status", Outcome: pass})
}

// cannotRead is what a tool gets whose list fails on a field.
func cannotRead(check, field string) want {
	return want{Check: check, Outcome: fail, Reason: result.Blocked, Mechanism: "strict-decode", Says: []string{"`" + field + "`"}, Names: []string{field}}
}

func TestListThatFailsOnAFieldOfAStatus(t *testing.T) {
	t.Parallel()
	args := []string{"--checks", "preserve", "--gates", "default", "--timeout", "8s"}
	outcome := run(t, "lister", "v0.28", "strict-status", "1.34", args...)
	outcome.WantExit(t, 1)
	outcome.Want(t,
		cannotRead(volumeMounts, "volumeMounts"), cannotRead("*.status-user", "user"), cannotRead("*.status-observed-generation", "observedGeneration"),
		want{Check: hostIPs, Outcome: pass}, want{Check: plainStatus, Outcome: pass}, want{Check: "*sleep", Outcome: pass},
	)
	for _, r := range outcome.Report.Results {
		if r.Outcome == inconclusive || r.Outcome == fail && r.Diagnosis.NeedsLibrary <= "v0.28" {
			t.Errorf("only what the library lacks may fail, got %+v", r)
		}
	}
	run(t, "lister", "v0.28", "warn", "1.34", args...).WantClean(t)
}

func TestOneShotThatFailsOnAFieldOfAStatus(t *testing.T) {
	t.Parallel()
	outcome := run(t, "lister-once", "v0.28", "strict-status", "1.30", "--checks", headline+",status*", "--timeout", "8s")
	outcome.WantExit(t, 1)
	outcome.Want(t, cannotRead(volumeMounts, "volumeMounts"),
		want{Check: hostIPs, Outcome: pass}, want{Check: plainStatus, Outcome: pass}, want{Check: "*sleep", Outcome: pass})
}

func TestNodeAgent(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Node", "v0.28", "update", "1.37")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		want{Check: "*.status-node-runtime-handlers", Outcome: fail, Reason: result.Lost, Mechanism: "status-put", Names: []string{"status.runtimeHandlers"}},
		want{Check: "*.node-preemption-policy", Outcome: warn, Reason: result.Lost, Mechanism: "typed-put"},
		want{Check: "future.spec", Outcome: warn, Mechanism: "typed-put"},
		want{Check: "*.node-taints", Outcome: pass},
		want{Check: plainStatus, Outcome: pass},
	)
	run(t, "agent:Node", "v0.28", "patch-both", "1.37").WantClean(t)
}

func TestCorrectToolPassesOnKindsWithNoPod(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Node,PersistentVolumeClaim,PodDisruptionBudget,HorizontalPodAutoscaler,Ingress", "v0.22", "patch", "1.23,1.37", harness.DefaultWatch)
	outcome.WantClean(t)
	outcome.Want(t, want{Check: plainStatus, Outcome: pass}, want{Check: "future.spec", Outcome: pass}, want{Check: "*.ingress-class", Outcome: pass})
	if level := result.Worst(outcome.Report.Conformance()); level != result.Conformant {
		t.Errorf("the level is %s", level)
	}
}

func TestStatusLostInOneSituation(t *testing.T) {
	lostIn := func(situation result.Situation) []want {
		return []want{{Check: volumeMounts, Outcome: fail, Situation: situation, Mechanism: "status-put"}, {Check: hostIPs, Outcome: pass}}
	}
	const checks = volumeMounts + "," + hostIPs
	testPairs(t, []pair{
		{"agent:Pod", "v0.28", "conflict-status-put", "conflict-status-patch", "1.30", checks, lostIn(result.Conflict)},
		{"agent:Pod", "v0.28", "release-status-put", "release-status-patch", "1.30", checks, lostIn(result.Deleted)},
	})
}

func TestWebhookOnTheStatusOfPods(t *testing.T) {
	t.Parallel()
	const checks = plainStatus + "," + volumeMounts + "," + hostIPs
	run(t, "webhook-status", "v0.28", "typed-diff", "1.30", "--checks", checks).Want(t,
		want{Check: volumeMounts, Outcome: fail, Reason: result.Lost, Mechanism: "webhook-typed-diff"}, want{Check: hostIPs, Outcome: pass})
	twin := run(t, "webhook-status", "v0.28", "append", "1.30", "--checks", checks)
	twin.WantClean(t)
	twin.Want(t, want{Check: volumeMounts, Outcome: pass})
}

func TestToolThatIgnoresWhatWasThereFirst(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Pod", "v0.28", "new-only", "1.30", "--checks", "plain,status,"+volumeMounts)
	outcome.WantExit(t, 0)
	outcome.Want(t, want{Check: "preserve.status*", Outcome: notApplicable, Reason: result.LeftAlone}, want{Check: "*.plain", Outcome: pass})
	outcome.WantOutput(t, "status, because the tool")
}
