//go:build e2e

package backends

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

func startOnKind(t *testing.T, args ...string) *harness.Process {
	return harness.Start(t, nil, slices.Concat([]string{"run", "--backend=kind", "--k8s=1.30", twoFields}, harness.Specimen(t, "deployment", "v0.28", "patch"), args)...)
}

func TestClusterThatFailsToBootIsInconclusiveAndNamesLogsThatExist(t *testing.T) {
	g, engine := NewWithT(t), kindtest.Start(t, "")
	outcome := startOnKind(t, "--node-image=example.test/node:v1.30.0", "--cluster-timeout=20m").Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Reason: result.NoCluster, Says: []string{"the kubelet is not healthy"}})
	logs := filepath.Join(outcome.Dir, "kind-1.30")
	g.Expect(outcome.Report.Clusters[0].Error).To(HaveSuffix("The logs are in " + logs))
	g.Expect(filepath.Glob(filepath.Join(logs, "kind", "*", "kubelet.log"))).To(HaveLen(1))
	g.Expect(engine.Commands()).To(MatchRegexp(`(?m)^run .* example.test/node:v1.30.0$`))
	g.Expect(engine.KubeadmConfig()).To(ContainSubstring("timeoutForControlPlane: 15m"))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestTheSpecsReachKubeadmUnderGoTest(t *testing.T) {
	g, engine := NewWithT(t), kindtest.Start(t, "")
	specs := exec.CommandContext(t.Context(), "go", "test", "-count=1", "./suites")
	specs.Dir = specimens.Checkout
	specs.Env = append(os.Environ(), "KUBESKEW_BACKEND=kind", "KUBESKEW_NODE_IMAGE=example.test/node:v1.34.0", "TMPDIR="+t.TempDir())
	output, err := specs.CombinedOutput()
	g.Expect(err).To(HaveOccurred())
	g.Expect(string(output)).To(ContainSubstring("the kubelet is not healthy"))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestCleanRemovesOnlyWhatAKilledRunLeft(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, `case "$*" in *"kubeadm init"*) exec sleep 600; esac`)
	const elsewhere = "000000-4242-abcd"
	others := []string{"kind", "kubeskew-1-30-demo", "kubeskew-1-30-" + elsewhere}
	for _, name := range others {
		engine.AddCluster(name)
	}
	clean := func(args ...string) string {
		outcome := harness.Start(t, nil, append([]string{"clean"}, args...)...).Finish(t)
		outcome.WantExit(t, 0)
		return outcome.Output
	}

	run := startOnKind(t)
	g.Eventually(engine.Commands).Should(ContainSubstring("kubeadm init"))
	g.Expect(clean()).To(And(ContainSubstring("its process is running"), ContainSubstring("Nothing to remove")))
	g.Expect(run.Process.Kill()).To(Succeed())
	run.Finish(t)
	g.Expect(engine.Clusters()).To(HaveLen(len(others) + 1))

	g.Expect(clean()).To(And(ContainSubstring("Removed kind cluster kubeskew-1-30-"), ContainSubstring("--run "+elsewhere)))
	g.Expect(engine.Clusters()).To(ConsistOf(others))
	clean("--run", elsewhere, "--run", "demo")
	g.Expect(engine.Clusters()).To(ConsistOf(others[:2]))
}

func TestRefusalsBeforeAnyCluster(t *testing.T) {
	for _, c := range []struct {
		args string
		exit int
		says string
	}{
		{"run reloader --backend=kind", 3, "--backend apiserver"},
		{"clean", 3, "no container engine is running"},
		{"clean --engine=lxc", 2, `unknown engine "lxc"`},
		{"clean --context=test", 2, "--context needs --kubeconfig"},
		{"clean --kubeconfig=", 2, "no kubeconfig is named"},
		{"run reloader --backend=minikube", 2, "use apiserver, kind or existing"},
		{"run reloader --backend=kind --engine=lxc", 2, `unknown engine "lxc"`},
		{"run reloader --kubeconfig=file", 2, "--kubeconfig needs --backend existing"},
		{"run reloader --engine=docker", 2, "--engine needs --backend kind"},
		{"run reloader --backend=kind --cluster-timeout=0s", 2, "above zero"},
		{"run reloader --backend=existing", 2, "needs --kubeconfig FILE"},
		{"run reloader --backend=kind --k8s=1.30.3", 2, "--node-image 1.30=IMAGE"},
		{"run reloader --backend=kind --node-image=node:1", 2, "say which version"},
		{"run reloader --backend=kind --node-image=1.30=--rm", 2, "not the name of an image"},
		{"run reloader --backend=kind --node-image=1.30=a --node-image=1.30=b", 2, "twice"},
	} {
		t.Run(c.args, func(t *testing.T) {
			outcome := harness.Start(t, nil, strings.Fields(c.args)...).Finish(t)
			outcome.WantExit(t, c.exit)
			NewWithT(t).Expect(outcome.Output).To(ContainSubstring(c.says))
		})
	}
}
