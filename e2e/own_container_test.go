//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestAnOperatorsOwnContainerIsTriedUnasked(t *testing.T) {
	t.Parallel()
	try := func(fault string) *harness.Outcome {
		return harness.Run(t, harness.Specimen(t, "operator", "v0.28", fault), "--k8s", "1.34", "--checks", "plain,prestop-sleep,grpc-probes")
	}
	outcome := try("own-merged")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		want{Check: "*.prestop-sleep", Case: "create", Outcome: fail, Reason: result.Rejected, Says: []string{"more than 1 handler"}},
		want{Check: "*.grpc-probes", Outcome: pass},
		want{Check: "*.plain", Outcome: pass},
	)
	wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))

	try("own-kept").WantClean(t)

	sidecarsOnly := try("own-closed")
	sidecarsOnly.WantClean(t)
	sidecarsOnly.WantOutput(t, "the tool's own container", `"server"`)
}
