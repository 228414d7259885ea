//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const rolloutCompletes = "rollout.completes"

// runWithControllers runs that check with a v0.28 specimen on 1.30, and the key added to its profile.
func runWithControllers(t *testing.T, profile, kinds, fault string) *harness.Outcome {
	t.Helper()
	original := harness.Specimen(t, profile, "v0.28", fault)
	specimen := harness.Narrowed(t, original, kinds)
	manifests := os.DirFS(filepath.Join(filepath.Dir(original[0]), "manifests"))
	NewWithT(t).Expect(os.CopyFS(filepath.Join(filepath.Dir(specimen[0]), "manifests"), manifests)).To(Succeed())
	text, err := os.ReadFile(specimen[0])
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(os.WriteFile(specimen[0], append(text, "controllers: true\n"...), 0o600)).To(Succeed())

	outcome := harness.Run(t, specimen, "--k8s", "1.30", "--checks", "rollout")
	wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))
	return outcome
}

func TestRolloutOfAWorkloadWhoseHookWasEmptied(t *testing.T) {
	t.Parallel()
	const kinds = "Deployment, StatefulSet, DaemonSet"
	outcome := runWithControllers(t, "deployment", kinds, "put")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		want{Check: rolloutCompletes, Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put", Names: []string{"preStop.sleep"}},
		want{Check: rolloutCompletes, Kind: "StatefulSet", Outcome: fail, Says: []string{"refuses its Pods", "must specify a handler type"}},
	)
	runWithControllers(t, "deployment", kinds, "patch").Want(t, want{Check: rolloutCompletes, Outcome: pass})
}

func TestPodWebhookMeetsThePodsOfADeployment(t *testing.T) {
	t.Parallel()
	outcome := runWithControllers(t, "webhook", "Pod", "owned-typed")
	outcome.Want(t, want{Check: rolloutCompletes, Outcome: fail, Reason: result.Rejected, Mechanism: "webhook-typed-diff"})
	runWithControllers(t, "webhook", "Pod", "append").Want(t, want{Check: rolloutCompletes, Outcome: pass})
}

func TestRolloutOfWhatAToolMakes(t *testing.T) {
	t.Parallel()
	for _, profile := range []string{"operator", "deployer"} {
		t.Run(profile, func(t *testing.T) {
			t.Parallel()
			runWithControllers(t, profile, "Deployment", "typed").Want(t, want{Check: rolloutCompletes, Outcome: fail})
			runWithControllers(t, profile, "Deployment", "unstructured").Want(t, want{Check: rolloutCompletes, Outcome: pass})
		})
	}
}

func TestAnImmutableResourceIsNotUpdated(t *testing.T) {
	t.Parallel()
	const widgets = `setup:
  - object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.specimen.kubeskew.io}
      spec:
        group: specimen.kubeskew.io
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    type: object
                    properties: {template: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]
`
	runWith := func(keys, checks string) *harness.Outcome {
		specimen := edited(t, harness.Specimen(t, "operator", "v0.28", "unstructured"), "setup: [manifests/widgets.yaml]\n", widgets+keys)
		return harness.Run(t, specimen, "--k8s", "1.30", "--checks", checks)
	}
	runWith("", "prestop-sleep").WantOutput(t, "set operations to [CREATE]")
	runWith("operations: [CREATE]\ncontrollers: true\n", "rollout,prestop-sleep").Want(t, want{Check: rolloutCompletes, Outcome: pass})
}

func TestToolThatEditsAWorkloadsPods(t *testing.T) {
	testPairs(t, []pair{
		{"pod-agent", "v0.28", "update", "patch", "1.30", "plain,prestop-sleep,grpc-probes", []want{
			{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Rejected, Mechanism: "typed-put"},
			{Check: "*.grpc-probes", Outcome: pass},
			{Check: "*.plain", Outcome: pass},
		}},
	})
}

func TestToolThatReadsPodsIsToldOfControllers(t *testing.T) {
	t.Parallel()
	outcome := run(t, "agent:Deployment", "v0.28", "patch", "1.30", "--checks", "prestop-sleep")
	outcome.WantOutput(t, "controllers: true")
}
