//go:build e2e

package backends

import (
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const waitForSpecimen = `
  waitFor:
    - {apiVersion: apps/v1, kind: Deployment, name: specimen, path: status.readyReplicas, equals: 1}
`

func TestInstalledToolGetsTheVerdictsOfTheProxy(t *testing.T) {
	t.Parallel()
	b := borrow(t)
	b.playKubelet(t, harness.SpecimenProgram(t, "v0.28"))
	// The local command would exit at once, so only the installed tool can act.
	install := func(t *testing.T, from string, args ...string) *harness.Outcome {
		return b.start(t, extend(t, "deployment", "exit", "install:\n  from: "+from), append(args, "--audit-log="+b.info.AuditLog)...).Finish(t)
	}
	chart := func(fault string) string { return "[{path: TESTDATA/chart, values: {fault: " + fault + "}}]" }

	for _, c := range []struct {
		name, from, fault string
		exit              int
	}{
		{"manifests", "[TESTDATA/manifests]" + waitForSpecimen, "put", 1},
		{"kustomization", "[TESTDATA/kustomization]", "patch", 0},
		{"merge patch", chart("list-replace"), "list-replace", 1},
		{"objects that were there first", chart("startup-put"), "startup-put", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			outcome := install(t, c.from)
			outcome.WantExit(t, c.exit)
			outcome.WantVerdictsOf(t, harness.Run(t, harness.Specimen(t, "deployment", "v0.28", c.fault), "--k8s=1.30", twoFields))
			outcome.WantOutput(t, "a forced conflict")
		})
	}
	t.Run("crash", func(t *testing.T) {
		outcome := install(t, chart("strict-decode"), "--checks=preserve.plain,preserve.prestop-sleep,behaviour.stays-up")
		outcome.Want(t, harness.Want{Check: "behaviour.stays-up", Outcome: result.Fail, Reason: result.Crashed})
	})
}
