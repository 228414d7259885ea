//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/result"
)

func TestDeniedEditIsAFaultOnlyIfAnOldFieldMayBeEditedSo(t *testing.T) {
	testPairs(t, []pair{
		{"validating:Deployment", "v0.28", "keep-grpc-probes", "keep-probes", "1.30", headline, []want{
			{Check: "preserve.plain", Case: "update", Outcome: fail, Reason: result.Blocked, Situation: result.Edited},
			{Check: "*.grpc-probes", Outcome: pass},
		}},
	})
}
