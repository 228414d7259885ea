//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Each of these tools is right about a plain new object, and wrong in one situation.
func TestSituations(t *testing.T) {
	lostIn := func(situation result.Situation, mechanism string) []want {
		return []want{
			{Check: "*.apparmor-profile", Outcome: fail, Situation: situation, Mechanism: mechanism},
			{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Rejected, Situation: situation, Mechanism: mechanism},
			{Check: "*.plain", Outcome: pass},
			{Check: "*.grpc-probes", Outcome: pass},
		}
	}
	testPairs(t, []pair{
		{"deployment", "v0.28", "startup-put", "startup-patch", "1.30", headline, lostIn(result.Existing, "typed-put")},
		{"deployment", "v0.28", "clean-up", "", "1.30", headline, lostIn(result.Bystander, "typed-put")},
		{"deployment", "v0.28", "conflict-put", "conflict-patch", "1.30", headline, lostIn(result.Conflict, "typed-put")},
		{"deployment", "v0.28", "release-put", "release-patch", "1.30", headline, lostIn(result.Deleted, "typed-put")},
		{"deployment", "v0.28", "first-spec", "put-unstructured", "1.30", headline, []want{
			{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Changed, Situation: result.Edited, Mechanism: "stale-copy"},
			{Check: "*.native-sidecar", Outcome: pass},
		}},
		{"operator", "v0.28", "image-only", "on-new-image", "1.30", headline, []want{
			{Check: "*.prestop-sleep", Case: "update", Outcome: fail, Situation: result.Edited, Mechanism: "stale-copy", Says: []string{"Deployment"}},
			{Case: "create", Outcome: pass},
		}},
		{"webhook-adopted", "v0.28", "owned-typed", "", "1.30", headline, []want{
			{Check: "*.prestop-sleep", Kind: "Pod", Case: "create", Outcome: fail, Situation: result.Created, Mechanism: "webhook-typed-diff"},
			{Check: "*.plain", Case: "create", Outcome: pass},
		}},
	})
}

func TestFinalizerThatIsNeverRemoved(t *testing.T) {
	t.Parallel()
	outcome := run(t, "deployment", "v0.28", "release-strict", "1.30", "--checks", headline, "--timeout", "10s")
	outcome.Want(t, want{Check: "*.plain", Outcome: fail, Situation: result.Deleted, Mechanism: "stuck-finalizer"})
}

func TestEveryWriteIsJudged(t *testing.T) {
	testPairs(t, []pair{
		{"deployment", "v0.28", "dry-run", "", "1.30", headline, []want{
			{Check: "*sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put"},
			{Check: "*.apparmor-profile", Outcome: pass},
		}},
		{"deployment", "v0.28", "copy-typed", "copy-unstructured", "1.30", headline, []want{
			{Check: "*sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "copy-to-child"},
			{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Says: []string{"-primary, which the profile does not list"}},
			{Check: "*.grpc-probes", Outcome: pass},
		}},
		{"deployment", "v0.28", "endless-rollout", "leader-for-life", "1.30", "plain,behaviour,future", []want{
			{Check: "*.write-loop", Outcome: fail, Reason: result.Looping, Mechanism: "write-loop"},
		}},
		{"webhook-adopted", "v0.28", "shadow", "", "1.30", "plain", []want{{Case: "create", Outcome: fail, Reason: result.Changed, Names: []string{"GREETING"}}}},
		{"filter:Deployment", "v0.28", "old-budget", "budget", "1.30", "plain,behaviour", []want{{Check: "*.removed-api", Outcome: fail, Says: []string{"policy/v1beta1"}}}},
	})
}

func TestFilterOutputMustPassStrictValidation(t *testing.T) {
	t.Parallel()
	// The older server has no strict validation of its own.
	run(t, "filter:Deployment,Service", "v0.28", "misplaced-field", "1.24,1.30", "--checks", "plain").Want(t,
		want{Kind: "Deployment", Case: "-", Outcome: fail, Reason: result.Rejected, Names: []string{"readOnlyRootFilesystem"}}, want{Kind: "Service", Outcome: pass})
}

func TestSkippedFieldIsNamedAndTheRestJudged(t *testing.T) {
	t.Parallel()
	outcome := run(t, "deployment", "v0.28", "skip-silently", "1.30", "--checks", headline, "--timeout", "5s")
	outcome.WantExit(t, 3)
	outcome.Want(t, want{Check: "*sleep", Outcome: inconclusive, Reason: result.NeverActed}, want{Check: "*.grpc-probes", Outcome: pass})
	run(t, "deployment", "v0.28", "skip-unknown", "1.30", "--checks", headline, "--timeout", "5s").Want(t,
		want{Check: "*sleep", Outcome: fail, Reason: result.Blocked, Mechanism: "strict-decode"}, want{Check: "*.grpc-probes", Outcome: pass})
}

func TestSetupThatOneVersionRefuses(t *testing.T) {
	t.Parallel()
	tool := edited(t, scripted(t, `kubectl annotate "$1" done=true`), "owns:", `setup:
  - object: {apiVersion: v1, kind: Service, metadata: {name: mine}, spec: {ports: [{port: 80}], trafficDistribution: PreferClose}}
owns:`)
	outcome := harness.Run(t, tool, "--k8s", "1.29,1.34", "--checks", "plain")
	outcome.WantExit(t, 1)
	outcome.Want(t, want{K8s: "1.29", Outcome: fail, Reason: result.Rejected, Mechanism: "setup-refused"}, want{K8s: "1.34", Outcome: pass})
}

func TestWhatTheProfileOwnsOrOverwritesIsNeverAPass(t *testing.T) {
	t.Parallel()
	tool := edited(t, scripted(t, `kubectl annotate "$1" done=true`), "owns: [metadata.annotations]", `owns: [metadata.annotations, pod.spec.hostUsers]
optIn: {pod: {spec: {volumes: [{name: config, emptyDir: {}}]}}}`)
	outcome := harness.Run(t, tool, "--k8s", "1.34", "--checks", "preserve")
	outcome.WantExit(t, 0)
	outcome.Want(t,
		want{Check: "*.host-users", Outcome: notApplicable, Reason: result.Owned},
		want{Check: "*.recursive-read-only", Outcome: notApplicable, Reason: result.Owned},
		want{Check: "*.prestop-sleep", Outcome: pass})
}
