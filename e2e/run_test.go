// Package e2e shows each check failing on a faulty specimen and passing on its twin, on real API servers.
// Only one pair for each type of tool runs without the build tag e2e.
package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

type want = harness.Want

const (
	pass          = result.Pass
	fail          = result.Fail
	warn          = result.Warn
	notApplicable = result.NotApplicable
	inconclusive  = result.Inconclusive
)

// headline keeps a run to the checks that most tests are about.
const headline = "plain,prestop-sleep,poststart-sleep,grpc-probes,native-sidecar,apparmor-profile"

// run tests a specimen on some versions. Its saved recordings must give the same results again.
// Its kinds can be narrowed, as in "controller:Pod,Job".
func run(t *testing.T, profile, build, fault, k8s string, more ...string) *harness.Outcome {
	t.Helper()
	profile, kinds, narrowed := strings.Cut(profile, ":")
	specimen := harness.Specimen(t, profile, build, fault)
	if narrowed {
		specimen = harness.Narrowed(t, specimen, kinds)
	}
	outcome := harness.Run(t, specimen, slices.Concat([]string{"--k8s", k8s}, more)...)
	wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))
	return outcome
}

// A pair is a faulty specimen, what must be reported of it, and its correct twin.
type pair struct {
	profile, build, fault, twin string
	k8s, checks                 string
	wants                       []want
}

func testPairs(t *testing.T, pairs []pair) {
	t.Parallel()
	for _, p := range pairs {
		t.Run(p.profile+"/"+p.fault, func(t *testing.T) {
			t.Parallel()
			outcome := run(t, p.profile, p.build, p.fault, p.k8s, "--checks", p.checks)
			if p.wants[0].Outcome == fail {
				outcome.WantExit(t, 1)
			}
			outcome.Want(t, p.wants...)
			if p.twin != "" {
				run(t, p.profile, p.build, p.twin, p.k8s, "--checks", p.checks).WantClean(t)
			}
		})
	}
}

func wantSameResults(t *testing.T, ran, rejudged *harness.Outcome) {
	t.Helper()
	rejudged.WantExit(t, ran.Exit)
	if ran.Report == nil || rejudged.Report == nil || len(ran.Report.Results) != len(rejudged.Report.Results) {
		t.Fatal("want two reports with the same results")
	}
	for i, first := range ran.Report.Results {
		again := rejudged.Report.Results[i]
		if first.Identity != again.Identity || first.Outcome != again.Outcome || first.Reason != again.Reason || first.Mechanism != again.Mechanism || !slices.Equal(first.Paths, again.Paths) {
			t.Fatalf("the run gave %+v\nits recording gives %+v", first, again)
		}
	}
}
