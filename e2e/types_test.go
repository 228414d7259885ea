//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWebhooks(t *testing.T) {
	const sidecar = "plain,native-sidecar"
	testPairs(t, []pair{
		{"webhook:Pod,Deployment", "v0.28", "typed-diff", "append", "1.34", "plain,pod-resources,prestop-sleep,future", []want{
			{Check: "*.pod-resources", Kind: "Pod", Case: "create", Outcome: fail, Reason: result.Lost, Mechanism: "webhook-typed-diff"},
			{Check: "*.pod-resources", Kind: "Pod", Case: "opt-out-create", Outcome: fail, Reason: result.Lost},
			{Check: "*.pod-resources", Kind: "Deployment", Case: "*update", Outcome: fail, Reason: result.Lost},
			{Check: "*sleep", Kind: "Deployment", Outcome: fail, Reason: result.Rejected, Mechanism: "webhook-typed-diff"},
			{Check: "*.plain", Outcome: pass},
			{Check: "future.pod-spec", Outcome: warn, Mechanism: "webhook-typed-diff"},
			{Check: "future.list-items", Outcome: warn, Mechanism: "webhook-typed-diff"},
		}},
		{"webhook-v1beta1", "v0.22", "list-replace", "append", "1.29", sidecar, []want{
			{Check: "*sidecar", Case: "create", Outcome: fail, Reason: result.Lost, Mechanism: "list-replace", Names: []string{"restartPolicy"}},
			{Check: "*sidecar", Case: "opt-out-*", Outcome: pass},
		}},
		{"webhook-adopted", "v0.22", "misplaced", "insert", "1.29", sidecar, []want{
			{Check: "*sidecar", Kind: "Pod", Case: "create", Outcome: fail, Reason: result.Lost, Mechanism: "misplaced"},
			{Case: "opt-out-*", Outcome: notApplicable, Reason: result.NotSelected},
		}},
		{"validating", "v0.28", "strict-decode", "allow", "1.30", "plain,prestop-sleep,grpc-probes", []want{
			{Check: "*sleep", Outcome: fail, Reason: result.Blocked, Mechanism: "strict-decode"},
			{Check: "*probes", Outcome: pass},
		}},
	})
}

func TestDeadWebhookThatFailsOpenDoesNotPass(t *testing.T) {
	t.Parallel()
	outcome := run(t, "webhook-adopted", "v0.28", "dead", "1.30", "--timeout", "3s", "--checks", headline)
	outcome.WantExit(t, 3)
	outcome.Want(t, want{Outcome: inconclusive})
}

func TestFilters(t *testing.T) {
	stream := func(reason result.Reason) []want {
		return []want{{Check: "*.plain", Kind: "StatefulSet", Outcome: fail, Reason: reason}, {Kind: "Deployment", Outcome: pass}}
	}
	testPairs(t, []pair{
		{"filter:Deployment,StatefulSet", "v0.28", "typed", "unstructured", "1.30", headline + ",future", []want{
			{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: "typed-put"},
			{Check: "*sleep", Kind: "Deployment", Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put"},
			{Check: "*.grpc-probes", Outcome: pass},
			{Check: "future.*", Outcome: warn},
		}},
		{"filter:Deployment,StatefulSet", "v0.28", "sidecar", "sidecar-checked", "1.24", "plain,behaviour", []want{
			{Check: "*.new-field-old-server", Outcome: fail, Reason: result.Dropped, Mechanism: "new-field-old-server"},
		}},
		{"images", "v0.28", "container-images", "all-images", "1.34", "plain,grpc-probes,image-volume", []want{
			{Check: "*.image-volume", Case: "-", Outcome: warn, Reason: result.Unmet, Mechanism: "meaning-ignored"},
			{Check: "*.grpc-probes", Outcome: pass},
		}},
		{"filter:Deployment,StatefulSet", "v0.28", "drop", "", "1.30", "plain", stream(result.Dropped)},
		{"filter:Deployment,StatefulSet", "v0.28", "duplicate", "", "1.30", "plain", stream(result.Duplicated)},
		{"filter:Deployment,StatefulSet", "v0.28", "garble", "", "1.30", "plain", stream(result.Unparsable)},
		{"filter:Deployment,StatefulSet", "v0.28", "ignore-opt-out", "", "1.30", "plain", []want{{Case: "opt-out", Outcome: fail, Reason: result.Changed}, {Case: "-", Outcome: pass}}},
	})
}

func TestAnEditReachesEachCopyOfAPart(t *testing.T) {
	t.Parallel()
	specimen := harness.Specimen(t, "operator", "v0.28", "unstructured")
	twice := edited(t, specimen, `{template: "${pod}"}`, `{spare: "${pod}", template: "${pod}"}`)
	twice = edited(t, twice, "manifests/", filepath.Dir(specimen[0])+"/manifests/")
	harness.Run(t, twice, "--k8s", "1.34", "--checks", "plain,prestop-sleep").WantClean(t)
}

func TestOperators(t *testing.T) {
	testPairs(t, []pair{
		{"operator", "v0.28", "typed", "unstructured", "1.30", headline + ",future", []want{
			{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: "copy-to-child"},
			{Check: "*sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "copy-to-child"},
			{Check: "*.grpc-probes", Outcome: pass},
			{Check: "future.pod-spec", Outcome: warn},
			{Check: "future.list-items", Outcome: warn},
		}},
		{"conversion", "v0.28", "typed-on-update", "unstructured", "1.30", headline, []want{
			// It makes the child well, and updates it as it starts again.
			{Check: "*.apparmor-profile", Case: "create", Outcome: fail, Situation: result.Restarted},
			{Check: "*.apparmor-profile", Case: "update", Outcome: fail, Reason: result.Lost, Mechanism: "copy-to-child"},
		}},
		{"operator", "v0.28", "crd-schema", "", "1.30", headline, []want{
			{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: "crd-schema"},
			{Check: "*sleep", Outcome: fail, Mechanism: "crd-schema"},
			{Check: "*.grpc-probes", Outcome: pass},
		}},
	})
}
