//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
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

// Some tools point their CRD's conversion at their own Service as they start. Here a step does that for the specimen.
func TestSecondStartAfterTheConversionWasRedirected(t *testing.T) {
	t.Parallel()
	crd := filepath.Join(filepath.Dir(specimens.Profile("conversion")), "manifests", "widgets-converted.yaml")
	specimen := edited(t, harness.Specimen(t, "webhook", "v0.28", "append"), "owns:", `setup: ["`+crd+`"]
given:
  - patch:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      name: widgets.specimen.kubeskew.io
      merge: {spec: {conversion: {webhook: {clientConfig: {url: null, service: {namespace: tool, name: tool}}}}}}
owns:`)
	harness.Run(t, specimen, "--k8s", "1.30", "--kinds", "Deployment", "--checks", "prestop-sleep").WantClean(t)
}
