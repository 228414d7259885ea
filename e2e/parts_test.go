//go:build e2e

package e2e

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestResourceThatTakesAFewParts(t *testing.T) {
	t.Parallel()
	outcome := run(t, "parts", "v0.28", "typed", "1.30")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Mechanism: "copy-to-child"},
		want{Check: "*.prestop-sleep", Outcome: fail, Reason: result.Rejected, Names: []string{"containers[name=server]"}},
		want{Check: "*.native-sidecar", Outcome: notApplicable, Reason: result.NotTaken},
		want{Check: "*.plain", Outcome: pass},
	)
	twin := run(t, "parts", "v0.28", "unstructured", "1.30")
	twin.WantClean(t)
	twin.Want(t, want{Check: "*.prestop-sleep", Outcome: pass},
		want{Check: "*.recursive-read-only", Outcome: notApplicable, Reason: result.NotTaken, Says: []string{"volumes"}})
	twin.WantOutput(t, "does not put into the resource")
}

func TestVariantsWithTheirOwnProcessAndExclusions(t *testing.T) {
	t.Parallel()
	tool := edited(t, harness.Specimen(t, "deployment", "v0.28", "patch"), "owns:", `variants:
  - name: patching
  - name: putting
    command: ["${binary}", controller, --fault=put, "--namespace=${namespace}"]
    unsupported: [{check: "*sleep", reason: too new}]
owns:`)
	outcome := harness.Run(t, tool, "--k8s", "1.30", "--checks", "prestop-sleep,apparmor-profile")
	wantSameResults(t, outcome, harness.Command(t, "rejudge", outcome.Dir))
	outcome.Want(t, want{Variant: "patching", Outcome: pass},
		want{Variant: "putting", Check: "*sleep", Outcome: notApplicable, Reason: result.Excluded},
		want{Variant: "putting", Check: "*.apparmor-profile", Outcome: fail, Mechanism: "typed-put"})
}

func TestSetAddsAListItem(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl get "$1" -o json | grep -q '"secretName": "wanted"' && kubectl annotate "$1" done=true`)
	tool = edited(t, tool, "owns:", `set: {"pod.spec.volumes[name=mine].secret.secretName": wanted}`+"\nowns:")
	harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain,native-sidecar").WantClean(t)
}

func TestAToolIsHandedThePodAsItIsStored(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl patch "$1" --type json -p '[{"op": "replace", "path": "/spec/template/spec", "value": '"$2"'}]' && kubectl annotate --overwrite "$1" done=true`)
	harness.Run(t, edited(t, tool, `"deployment/${case}"]`, `"deployment/${case}", "${pod.spec}"]`), "--k8s", "1.30", "--checks", headline+",future").WantClean(t)
}
