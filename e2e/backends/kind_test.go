package backends

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestLocalWebhookOnKind(t *testing.T) {
	engine := kindtest.Start(t, kindtest.Options{Name: "nerdctl"})
	outcome := startOnKind(t, engine, harness.Specimen(t, "webhook", "v0.28", "typed-diff"), "--k8s=1.30", "--checks=preserve.plain,preserve.apparmor-profile").Finish(t)
	outcome.WantExit(t, 1)
	outcome.Want(t,
		harness.Want{Check: "preserve.plain", Outcome: result.Pass},
		harness.Want{Check: "preserve.apparmor-profile", Kind: "Deployment", Outcome: result.Fail, Reason: result.Lost, Mechanism: "webhook-typed-diff"})
	g := NewWithT(t)
	g.Expect(engine.KubeadmConfigs()).To(ConsistOf(ContainSubstring("egress-selector-config-file")))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestCtrlCDeletesTheCluster(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{Name: "docker"})
	run := startOnKind(t, engine, harness.Specimen(t, "deployment", "v0.28", "idle"), "--k8s=1.30", twoFields, "--timeout=10m")
	g.Eventually(run.Output).Should(ContainSubstring("testing"))
	g.Expect(engine.Clusters()).To(HaveLen(1))
	g.Expect(run.Process.Signal(os.Interrupt)).To(Succeed())

	outcome := run.Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Reason: result.Interrupted})
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestClusterThatFailsToBootIsInconclusiveAndLeavesLogs(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{Name: "docker", Before: func(command string) error {
		if strings.Contains(command, "kubeadm init") {
			return errors.New("the kubelet is not healthy")
		}
		return nil
	}})
	outcome := startOnKind(t, engine, harness.Specimen(t, "deployment", "v0.28", "patch"), "--k8s=1.30", twoFields, "--node-image=example.test/node:v1.30.0").Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Reason: result.NoCluster})
	g.Expect(outcome.Output).To(ContainSubstring("the kubelet is not healthy"))
	g.Expect(filepath.Glob(filepath.Join(outcome.Dir, "kind-1.30", "kind", "*", "kubelet.log"))).To(HaveLen(1))
	g.Expect(engine.Commands()).To(MatchRegexp(`(?m)^run .* example.test/node:v1.30.0$`))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestCleanRemovesOnlyWhatAKilledRunLeft(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{Name: "podman", Before: func(command string) error {
		if strings.Contains(command, "kubeadm init") {
			<-t.Context().Done()
			return t.Context().Err()
		}
		return nil
	}})
	const elsewhere = "000000-4242-abcd"
	others := []string{"kind", "kubeskew-1-30-demo", "kubeskew-1-30-" + elsewhere}
	for _, name := range others {
		engine.AddCluster(name)
	}
	clean := func(args ...string) string {
		outcome := harness.Start(t, engine.Env(), append([]string{"clean"}, args...)...).Finish(t)
		outcome.WantExit(t, 0)
		return outcome.Output
	}

	run := startOnKind(t, engine, harness.Specimen(t, "deployment", "v0.28", "patch"), "--k8s=1.30", twoFields)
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
	engine := kindtest.Start(t, kindtest.Options{})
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
		{"run reloader --backend=existing", 2, "needs --kubeconfig FILE"},
		{"run reloader --backend=kind --k8s=1.30.3", 2, "--node-image 1.30=IMAGE"},
		{"run reloader --backend=kind --node-image=node:1", 2, "say which version"},
		{"run reloader --backend=kind --node-image=1.30=--rm", 2, "not the name of an image"},
		{"run reloader --backend=kind --node-image=1.30=a --node-image=1.30=b", 2, "twice"},
	} {
		t.Run(c.args, func(t *testing.T) {
			outcome := harness.Start(t, engine.Env(), strings.Fields(c.args)...).Finish(t)
			outcome.WantExit(t, c.exit)
			NewWithT(t).Expect(outcome.Output).To(ContainSubstring(c.says))
		})
	}
}
