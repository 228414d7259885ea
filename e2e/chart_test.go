//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
)

// Only the server can tell that it has this beta API, and it no longer has policy/v1beta1.
func TestChartIsRenderedForTheServersAPIs(t *testing.T) {
	t.Parallel()
	chart := writeFiles(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: tool, version: 0.1.0}",
		"templates/budget.yaml": `{{ $apis := .Capabilities.APIVersions }}
apiVersion: {{ $apis.Has "policy/v1/PodDisruptionBudget" | ternary "policy/v1" "policy/v1beta1" }}
kind: PodDisruptionBudget
metadata:
  name: beta-is-{{ $apis.Has "flowcontrol.apiserver.k8s.io/v1beta3/FlowSchema" }}
spec: {minAvailable: 1}
`,
	})
	tool := scripted(t, `kubectl get poddisruptionbudget beta-is-true && kubectl annotate "$1" done=true`)
	tool = edited(t, tool, "trigger:", "setup: ["+chart+"]\ntrigger:")
	harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain").WantClean(t)
}
