//go:build e2e

package kind_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/fixtures"
)

// kubeadmMinors are those whose kubeadm conda-forge has, and the newest,
// whose v1beta4 the last of those can read too.
var kubeadmMinors = []int{23, 24, 25, 29, 30, 31, 32, 33, lastKubeadm, clusters.NewestMinor}

const lastKubeadm = 34

func TestKubeadmAcceptsTheConfiguration(t *testing.T) {
	engine := kindtest.Start(t, "")
	for _, minor := range kubeadmMinors {
		version := clusters.Version{Minor: minor}
		t.Run(version.String(), func(t *testing.T) {
			g := NewWithT(t)
			gates := fixtures.Gates(minor)
			_, err := start(t.Context(), t, kind.Options{Timeout: 20 * time.Minute}, clusters.Spec{Version: version, Gates: gates, Audit: true, CallsBack: true})
			g.Expect(err).To(MatchError(ContainSubstring("the kubelet is not healthy")))
			config := engine.KubeadmConfig()
			g.Expect(strings.Contains(config, "featureGates:\n  GRPCContainerProbe: true\n")).To(Equal(minor == 23))

			understood, err := readWithKubeadm(t, version, config)
			g.Expect(err).NotTo(HaveOccurred())
			for _, want := range append(gates, "audit-log-path", "egress-selector-config-file", "mountPath: /etc/kubeskew") {
				g.Expect(understood).To(ContainSubstring(want))
			}
			// kubeadm 1.30 drops the longer wait, and keeps its own four minutes.
			g.Expect(strings.Contains(understood, "15m0s")).To(Equal(minor != 30))

			_, err = readWithKubeadm(t, version, strings.Replace(config, "extraVolumes", "extraVolume", 1))
			g.Expect(err).To(MatchError(ContainSubstring("extraVolume")), "a misspelt key must be noticed")
		})
	}
}

// readWithKubeadm returns the configuration as kubeadm understood it. These
// subcommands start nothing, and they run without a network.
func readWithKubeadm(t *testing.T, version clusters.Version, config string) (string, error) {
	version.Minor = min(version.Minor, lastKubeadm)
	file := filepath.Join(t.TempDir(), "kubeadm.conf")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return "", err
	}
	// Before 1.27 there is no `validate`, but listing images loads and checks the whole file too.
	check := []string{"config", "validate", "--config", file}
	if version.Minor < 27 {
		check = []string{"config", "images", "list", "--config", file}
	}
	var output []byte
	for _, args := range [][]string{check, {"config", "migrate", "--old-config", file}} {
		cmd := exec.CommandContext(t.Context(), clustertest.Program(t, version, "kubeadm"), args...)
		cmd.Env = []string{}
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET}
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		var err error
		if output, err = cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("kubeadm %s: %w\n%s", args, err, output)
		}
		// Older releases only warn.
		if strings.Contains(string(output), "unknown field") {
			return "", fmt.Errorf("kubeadm %s:\n%s", args, output)
		}
	}
	return string(output), nil
}

// Podman has no daemon: its containers are descendants of the command that started them.
func TestWhatAnEngineDetachesLivesOn(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	scriptedEngine(t, fmt.Sprintf(`cd '%s'
setsid timeout 60 sh -c 'touch detached; until [ -e returned ]; do sleep 0.05; done; touch alive' >/dev/null 2>&1 &
until [ -e detached ]; do sleep 0.05; done`, dir))
	_, err := kind.New(t.Context(), kind.Options{Engine: "podman"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(filepath.Join(dir, "returned"), nil, 0o600)).To(Succeed())
	g.Eventually(filepath.Join(dir, "alive"), 30*time.Second).Should(BeAnExistingFile())
}

// A daemon goes on making a container after its client is killed.
func TestCancellationWhileTheEngineMakesTheNode(t *testing.T) {
	g, made := NewWithT(t), filepath.Join(t.TempDir(), "made")
	engine := kindtest.Start(t, fmt.Sprintf(`case "$*" in
run*) setsid -w sh -c "sleep 2; touch '$state/clusters/$cluster' '%s'"; exit ;;
"logs -f"*) exec sleep 600 ;;
esac`, made))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for !strings.Contains(engine.Commands(), "\nrun ") && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	_, err := start(ctx, t, kind.Options{}, clusters.Spec{Version: clusters.Version{Minor: 30}})
	g.Expect(err).To(MatchError(context.Canceled))
	g.Eventually(made, time.Minute).Should(BeAnExistingFile())
	g.Expect(engine.Clusters()).To(BeEmpty())
}
