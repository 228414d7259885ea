//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/result"
)

// Each faulty tool here is right in its first write, and uses old structs only later.

func TestTypedPutOfAnObjectThatWasHandled(t *testing.T) {
	testPairs(t, []pair{
		{"agent:Deployment", "v0.28", "take-over-put", "take-over-patch", "1.30", headline, typedPutIn(result.Restarted)},
		{"agent:Deployment", "v0.28", "unmark-put", "unmark-patch", "1.30", headline, typedPutIn(result.OptInRemoved)},
	})
}

func typedPutIn(situation result.Situation) []want {
	return []want{
		// One write lacks both, and is rejected for the hook.
		{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Rejected, Situation: situation, Mechanism: "typed-put"},
		{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Rejected, Situation: situation, Mechanism: "typed-put"},
		{Check: "*.grpc-probes", Outcome: pass},
		{Check: "*.plain", Outcome: pass},
	}
}

func TestTypedPutFromARequeue(t *testing.T) {
	t.Parallel()
	args := []string{"--checks", headline, "--set", "requeueAfter=8s", "--watch", "12s"}
	outcome := run(t, "agent:Deployment", "v0.28", "requeue-put", "1.30", args...)
	outcome.WantExit(t, 1)
	outcome.Want(t, typedPutIn(result.Idle)...)
	run(t, "agent:Deployment", "v0.28", "requeue-patch", "1.30", args...).WantClean(t)
}

func TestRunThatEndsBeforeARequeueIsNotConformant(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Deployment", "v0.28", "requeue-put", "1.30", "--set", "requeueAfter=1h", "--watch", "0s")
	if level := result.Worst(outcome.Report.Conformance()); level != result.Partial {
		t.Errorf("the level is %s", level)
	}
}

func TestChildThatSomeoneElseEdits(t *testing.T) {
	t.Parallel()
	// The field that is lost is not the resource's, so it belongs to no other check.
	outcome := run(t, "operator-image", "v0.28", "create-or-update", "1.34", "--checks", "plain")
	outcome.WantExit(t, 1)
	outcome.Want(t, want{Check: "*.plain", Case: "create", Outcome: fail, Reason: result.Rejected, Situation: result.CoManaged})
	for _, twin := range []string{"create-or-patch", "replace-spec"} {
		run(t, "operator-image", "v0.28", twin, "1.34", "--checks", "plain").WantClean(t)
	}
}

func TestEditThatLeavesAHashOfOldStructsTheSame(t *testing.T) {
	skippedIn := func(caseName string) []want {
		return []want{
			{Check: "*.apparmor-profile", Case: caseName, Outcome: fail, Reason: result.Changed, Situation: result.Edited},
			{Check: "*.grpc-probes", Outcome: pass},
			{Check: "*.plain", Outcome: pass},
		}
	}
	testPairs(t, []pair{
		{"operator", "v0.28", "hash-typed", "hash-unstructured", "1.30", headline, skippedIn("update")},
		{"deployer", "v0.28", "hash-typed", "hash-unstructured", "1.30", headline, skippedIn("-")},
	})
}

func TestTypedListOfDebugContainers(t *testing.T) {
	testPairs(t, []pair{
		{"webhook-debug", "v0.28", "debug-list-replace", "debug-append", "1.34", "plain,apparmor-profile", []want{
			{Check: "*.apparmor-profile", Case: "create", Outcome: fail, Reason: result.Lost, Situation: result.Debugged, Names: []string{"ephemeralContainers"}},
		}},
	})
}
