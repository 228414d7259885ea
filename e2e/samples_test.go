//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

var specimenManifests = filepath.Join(filepath.Dir(specimens.Profile("traffic")), "manifests")

func TestWeightChangedThroughOldStructs(t *testing.T) {
	t.Parallel()
	outcome := run(t, "traffic", "v0.34", "weight-put", "1.34")
	outcome.WantExit(t, 1)
	lost := want{Check: "*.own.timeouts", Kind: "Route", Outcome: fail, Reason: result.Lost, Mechanism: "typed-put", Names: []string{"spec.rules[0].timeouts"}}
	lostEverywhere := lost
	lostEverywhere.Check, lostEverywhere.Kind = "*.own.everywhere", "ClusterRoute"
	outcome.Want(t, lost, lostEverywhere, want{Check: "*.own.parents*", Outcome: pass}, want{Check: "future.list-items", Outcome: warn})

	twin := run(t, "traffic", "v0.34", "weight-patch", "1.34")
	twin.WantClean(t)
	twin.Want(t, want{Check: "*.own.*", Outcome: pass})
}

func TestSampleWithAStatus(t *testing.T) {
	t.Parallel()
	run(t, "traffic", "v0.34", "update", "1.30", "--checks", "own.parents*").Want(t,
		want{Check: "*.parents_status", Outcome: fail, Reason: result.Lost, Mechanism: "status-put", Names: []string{"status.addresses"}},
		want{Check: "*.parents", Outcome: pass})
}

func TestKeyedListOfASampleMayBeReordered(t *testing.T) {
	t.Parallel()
	outcome := run(t, "traffic", "v0.34", "weight-reorder", "1.30", "--checks", "own.parents*")
	outcome.Want(t, want{Outcome: pass})
}

func TestSampleWithNoCRD(t *testing.T) {
	t.Parallel()
	tool := edited(t, harness.Specimen(t, "traffic", "v0.34", "weight-patch"), "setup: [manifests/routes.yaml]\nsamples: [manifests", "samples: ["+specimenManifests)
	outcome := harness.Run(t, tool, "--k8s", "1.30", "--checks", "preserve")
	outcome.WantExit(t, 3)
	outcome.Want(t, want{Outcome: inconclusive, Reason: result.NotStored, Says: []string{"the server has no", "Route of specimen.kubeskew.io/v1"}})
	outcome.WantOutput(t, "Put the kind's CRD")
}

func TestOwnCustomResource(t *testing.T) {
	t.Parallel()
	tool := edited(t, harness.Specimen(t, "traffic", "v0.34", "weight-put"),
		"manifests/routes.yaml]\nsamples: [manifests/route-samples.yaml]", filepath.Join(specimenManifests, "routes.yaml")+"]")
	bare := harness.Run(t, tool, "--k8s", "1.30")
	bare.WantExit(t, 2)
	bare.WantOutput(t, `the kind "Route" needs an object under samples, or in --fixtures`)

	outcome := harness.Run(t, tool, "--k8s", "1.30", "--checks", "preserve", "--fixtures", filepath.Join(specimenManifests, "route-samples.yaml"))
	outcome.Want(t, want{Check: "*.own.timeouts", Outcome: fail, Reason: result.Lost}, want{Check: "*.own.parents*", Outcome: pass})
	outcome.WantOutput(t, "leaving out ClusterRoute everywhere: to test it, add ClusterRoute")
	wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))
}
