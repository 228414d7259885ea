package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/result"
)

// These pairs are the live part of make test. They keep to one build of the specimens, and to a server that can be downloaded.
func TestOnePairOfEachType(t *testing.T) {
	const checks = "plain,prestop-sleep,grpc-probes,apparmor-profile"
	lostBy := func(mechanism string) []want {
		return []want{
			{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Rejected, Mechanism: mechanism},
			{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: mechanism},
			{Check: "*.grpc-probes", Outcome: pass},
			{Check: "*.plain", Outcome: pass},
		}
	}
	testPairs(t, []pair{
		{"deployment", "v0.28", "put", "patch", "1.30", checks, lostBy("typed-put")},
		{"webhook:Deployment", "v0.28", "typed-diff", "append", "1.30", checks, lostBy("webhook-typed-diff")},
		{"filter:Deployment", "v0.28", "typed", "unstructured", "1.30", checks, lostBy("typed-put")},
		{"operator", "v0.28", "typed", "unstructured", "1.30", checks, lostBy("copy-to-child")},
		{"deployer", "v0.28", "typed", "unstructured", "1.30", checks, lostBy("")},
	})
}
