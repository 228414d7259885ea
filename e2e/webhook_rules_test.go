//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// The fixtures are autoscaling/v2, which the server converts for a webhook unless its matchPolicy is Exact.
func TestWebhookForAnotherVersionOfTheKind(t *testing.T) {
	t.Parallel()
	runWith := func(matchPolicy string) *harness.Outcome {
		specimen := harness.Narrowed(t, harness.Specimen(t, "validating", "v0.28", "allow"), "HorizontalPodAutoscaler")
		specimen = edited(t, specimen, "webhook: {path: /validate, operations: [CREATE, UPDATE], validating: true}", `setup:
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: specimen}
      webhooks:
        - name: specimen.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          matchPolicy: `+matchPolicy+`
          clientConfig: {service: {name: specimen, namespace: specimen, path: /validate}}
          rules: [{apiGroups: [autoscaling], apiVersions: [v1], operations: ["*"], resources: [horizontalpodautoscalers]}]`)
		return harness.Run(t, specimen, "--k8s", "1.30", "--checks", "plain")
	}
	called := runWith("Equivalent")
	called.Want(t, want{Check: "*.plain", Outcome: pass})
	if strings.Contains(called.Output, "Deployment") {
		t.Error("a kind for which the webhook is never called is listed as not tried")
	}
	runWith("Exact").Want(t, want{Check: "*.plain", Outcome: notApplicable, Reason: result.NotSelected})
}
