//go:build kind

// Package kind tests on real kind clusters. It needs a container engine and
// the network: make test-kind.
package kind

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const onKind = "--backend=kind"

// wantNoCluster fails if the runs that have ended left anything for clean.
func wantNoCluster(t *testing.T) {
	t.Helper()
	outcome := harness.Command(t, "clean")
	outcome.WantExit(t, 0)
	NewWithT(t).Expect(outcome.Output).To(ContainSubstring("Nothing to remove"))
}

// The audit log, the gates and a pod of a pulled image, on every pinned node image.
func TestEveryNodeImageRunsAnInstalledTool(t *testing.T) {
	for _, version := range clusters.AllVersions() {
		t.Run(version.String(), func(t *testing.T) {
			outcome := harness.Run(t, []string{"reloader"}, onKind, "--k8s="+version.String(), "--checks=preserve.plain,preserve.grpc-probes")
			outcome.WantClean(t)
			outcome.Want(t, harness.Want{Check: "preserve.grpc-probes", Kind: "Deployment", Outcome: result.Pass})
			wantNoCluster(t)
		})
	}
}

func TestLocalControllerAndLogs(t *testing.T) {
	outcome := harness.Run(t, harness.Specimen(t, "controller", "v0.28", "put"), onKind, "--k8s=1.30")
	outcome.WantExit(t, 1)
	outcome.Want(t,
		harness.Want{Check: "preserve.plain", Outcome: result.Pass},
		harness.Want{Check: "preserve.prestop-sleep", Kind: "Deployment", Outcome: result.Fail, Reason: result.Rejected})
	NewWithT(t).Expect(filepath.Glob(filepath.Join(outcome.Dir, "kind-1.30", "kind", "*", "kubelet.log"))).To(HaveLen(1))
}

func TestNodeReachesALocalWebhook(t *testing.T) {
	harness.Run(t, harness.Specimen(t, "webhook", "v0.28", "append"), onKind, "--k8s=1.23,1.34", "--checks=preserve").WantClean(t)
}

func TestInterruptedRunsLeaveNoCluster(t *testing.T) {
	for signal, after := range map[os.Signal]string{os.Interrupt: "creating the kind cluster", os.Kill: "testing"} {
		g := NewWithT(t)
		run := harness.Start(t, nil, append([]string{"run", onKind, "--k8s=1.34", "--timeout=30m"}, harness.Specimen(t, "deployment", "v0.28", "idle")...)...)
		g.Eventually(run.Output, 15*time.Minute, 100*time.Millisecond).Should(ContainSubstring(after))
		g.Expect(run.Process.Signal(signal)).To(Succeed())
		run.Finish(t)
		if signal == os.Kill {
			g.Expect(harness.Command(t, "clean").Output).To(ContainSubstring("Removed kind cluster kubeskew-1-34-"))
		}
		wantNoCluster(t)
	}
}
