//go:build e2e

package backends

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// runWithControllers gives the arguments for a tool that would fail, so that an inconclusive result has another cause.
func runWithControllers(t *testing.T, args ...string) []string {
	return slices.Concat([]string{"run", twoFields, "--kinds=Deployment"}, extend(t, "controller", "put", "controllers: true\n"), args)
}

func wantInconclusive(t *testing.T, outcome *harness.Outcome, reason result.Reason, cause string) {
	t.Helper()
	outcome.WantExit(t, 3)
	NewWithT(t).Expect(outcome.Report.Results).To(HaveEach(And(
		HaveField("Outcome", result.Inconclusive), HaveField("Reason", reason), HaveField("Message", ContainSubstring(cause)))))
}

func TestAControllerManagerThatIsMissingOrDoesNotStart(t *testing.T) {
	t.Parallel()
	g, assets := NewWithT(t), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(assets, "1.30"), 0o755)).To(Succeed())
	g.Expect(os.Symlink(clustertest.Program(t, v130, "kube-apiserver"), filepath.Join(assets, "1.30", "kube-apiserver"))).To(Succeed())
	offline := []string{"PATH=", "KUBESKEW_ASSETS=" + assets, "KUBESKEW_CACHE=" + t.TempDir(), "KUBESKEW_RELEASE_MIRROR=none://"}
	missing := harness.Start(t, offline, runWithControllers(t, "--k8s=1.30")...).Finish(t)
	wantInconclusive(t, missing, result.NoCluster, "found no kube-controller-manager 1.30")

	withoutTheKey := append([]string{"run", twoFields, "--kinds=Deployment", "--k8s=1.30"}, harness.Specimen(t, "controller", "v0.28", "put")...)
	harness.Start(t, offline, withoutTheKey...).Finish(t).WantExit(t, 1)

	script := []byte("#!/bin/sh\necho unknown flag; exit 2")
	g.Expect(os.WriteFile(filepath.Join(assets, "1.30", "kube-controller-manager"), script, 0o755)).To(Succeed())
	broken := harness.Start(t, offline, runWithControllers(t, "--k8s=1.30")...).Finish(t)
	wantInconclusive(t, broken, result.NoCluster, "kube-controller-manager: it ended (exit status 2)")
	g.Expect(broken.Report.Clusters[0].Error).To(ContainSubstring("unknown flag"))
}

func TestAControllerManagerThatIsKilled(t *testing.T) {
	t.Parallel()
	run := harness.StartWatched(t, nil, runWithControllers(t, "--k8s=1.30", "--settle=10m")...)
	run.AwaitOutput(t, "testing")
	run.SendBelow(t, "kube-controller-manager --", syscall.SIGKILL)
	wantInconclusive(t, run.Finish(t), result.Harness, "kube-controller-manager: it ended (signal: killed)")
}

func TestASimulatedNodeOnAnExistingCluster(t *testing.T) {
	t.Parallel()
	g, b := NewWithT(t), borrow(t)
	args := runWithControllers(t, "--backend=existing", "--kubeconfig="+b.info.Kubeconfig)
	nodes := func() []corev1.Node {
		list, err := b.client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		return list.Items
	}
	refused := harness.Start(t, nil, args...).Finish(t)
	refused.WantExit(t, 2)
	refused.WantOutput(t, "--may-create Node")

	args = append(args, "--may-create=Node")
	correct := harness.Start(t, nil, append(args, "--set=fault=patch", "--checks=rollout.completes")...).Finish(t)
	correct.Want(t, harness.Want{Check: "rollout.completes", Outcome: result.Pass})
	g.Expect(nodes()).To(BeEmpty())

	killed := harness.Start(t, nil, append(args, "--settle=10m")...)
	g.Eventually(nodes).Should(HaveLen(1))
	g.Expect(killed.Process.Kill()).To(Succeed())
	killed.Finish(t)
	harness.Command(t, "clean", "--kubeconfig", b.info.Kubeconfig).WantOutput(t, "Removed nodes kubeskew-simulated-")
	g.Expect(nodes()).To(BeEmpty())
}
