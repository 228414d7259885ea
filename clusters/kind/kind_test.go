package kind_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
)

func TestMain(m *testing.M) { kindtest.Main(m) }

func start(ctx context.Context, t *testing.T, options kind.Options, spec clusters.Spec) (clusters.Cluster, error) {
	t.Helper()
	backend, err := kind.New(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	if spec.LogDir == "" {
		spec.LogDir = t.TempDir()
	}
	return backend.Start(ctx, spec, func(message string) { t.Log(message) })
}

func TestFailedCreationSaysWhyAndLeavesLogsButNoNode(t *testing.T) {
	g, engine, logs := NewWithT(t), kindtest.Start(t, ""), t.TempDir()
	usersKubeconfig := filepath.Join(t.TempDir(), "config")
	t.Setenv("KUBECONFIG", usersKubeconfig)
	_, err := start(t.Context(), t, kind.Options{}, clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: logs})
	g.Expect(err).To(MatchError(And(HavePrefix("kind create: the kubelet is not healthy\n"), ContainSubstring(`err="no cgroup"`), HaveSuffix(logs), Not(ContainSubstring("main.main")))))
	g.Expect(os.ReadFile(filepath.Join(logs, "kind.log"))).To(ContainSubstring("Starting control-plane"))
	g.Expect(filepath.Glob(filepath.Join(logs, "kind", "*", "kubelet.log"))).To(HaveLen(1))
	g.Expect(engine.Commands()).To(MatchRegexp(`--publish=127\.0\.0\.1:\d+:6443`))
	g.Expect(engine.Clusters()).To(BeEmpty())
	g.Expect(usersKubeconfig).NotTo(BeAnExistingFile())
}

func TestTheLimitOnCreationIsTheUsers(t *testing.T) {
	g, engine := NewWithT(t), kindtest.Start(t, `case "$*" in *"kubeadm init"*) exec sleep 600; esac`)
	_, err := start(t.Context(), t, kind.Options{Timeout: 4 * time.Second}, clusters.Spec{Version: clusters.Version{Minor: 30}})
	g.Expect(err).To(MatchError(HavePrefix("kind create: not done after 4s\nOn a slow machine, raise --cluster-timeout.")))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestANodeThatFailsLeavesItsLogs(t *testing.T) {
	g := NewWithT(t)
	kindtest.Start(t, `case $1 in logs) echo "the last words"; exit 1; esac`)
	spec := clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: t.TempDir()}
	_, err := start(t.Context(), t, kind.Options{}, spec)
	g.Expect(err).To(MatchError(ContainSubstring("the last words")))
	serial, _ := filepath.Glob(filepath.Join(spec.LogDir, "kind", "*", "serial.log"))
	g.Expect(serial).To(HaveLen(1))
	for _, file := range append(serial, filepath.Join(spec.LogDir, "kind.log")) {
		g.Expect(os.ReadFile(file)).To(ContainSubstring("the last words"))
	}
}

func TestAnImageNewerThanTheCatalogueGetsNoGates(t *testing.T) {
	g, engine := NewWithT(t), kindtest.Start(t, "")
	next := clusters.NewestMinor + 1
	options := kind.Options{NodeImages: map[int]string{next: fmt.Sprintf("example.test/node:v1.%d.0", clusters.NewestMinor)}}
	_, err := start(t.Context(), t, options, clusters.Spec{Version: clusters.Version{Minor: next}, Gates: []string{"RemovedLongAgo"}})
	g.Expect(err).To(MatchError(ContainSubstring("the kubelet is not healthy")))
	g.Expect(engine.KubeadmConfig()).To(And(ContainSubstring("ClusterConfiguration"), Not(ContainSubstring("feature-gates"))))
}

func TestPreparePullsNothing(t *testing.T) {
	g, engine := NewWithT(t), kindtest.Start(t, `case "$*" in "image inspect"*) exit 1; esac`)
	backend, err := kind.New(t.Context(), kind.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(backend.Prepare(t.Context(), clusters.Spec{Version: clusters.Version{Minor: 30}}, func(string) {})).To(Succeed())
	g.Expect(engine.Commands()).NotTo(ContainSubstring("pull"))
}

func TestAPulledImageIsRemovedIfTheDiskIsSmall(t *testing.T) {
	const script = `case "$*" in
		"image inspect"*) %s || [ -e "$state/pulled" ] || exit 1 ;;
		pull*) touch "$state/pulled" ;;
		rmi*) exit ;;
		*" df "*) printf 'Avail\n%d\n'; exit ;;
	esac`
	for name, test := range map[string]struct {
		hadImage  string
		freeBytes int64
		removed   bool
	}{
		"small disk":       {"false", 5e9, true},
		"large disk":       {"false", 50e9, false},
		"the user's image": {"true", 5e9, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, engine := NewWithT(t), kindtest.Start(t, fmt.Sprintf(script, test.hadImage, test.freeBytes))
			_, err := start(t.Context(), t, kind.Options{}, clusters.Spec{Version: clusters.Version{Minor: 30}})
			g.Expect(err).To(MatchError(ContainSubstring("the kubelet is not healthy")))
			g.Expect(strings.Contains(engine.Commands(), "\nrmi docker.io/kindest/node:v1.30.")).To(Equal(test.removed))
		})
	}
}

func TestTheEngineTellsTheSizeOfItsMachine(t *testing.T) {
	kindtest.Start(t, `case "$*" in *NCPU*MemTotal*) echo 4 8000000000; exit; esac`)
	g := NewWithT(t)
	backend, err := kind.New(t.Context(), kind.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(backend.NodeMachine(t.Context())).To(Equal(clusters.Machine{Cores: 4, MemoryBytes: 8e9}))
}

func TestPodmansDockerScriptIsNotDocker(t *testing.T) {
	kindtest.Start(t, `case $1 in -v) echo podman version 5.4.2; exit; esac`)
	_, err := kind.New(t.Context(), kind.Options{})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`docker is not Docker, but "podman version 5.4.2"`)))
}

func TestNoEngine(t *testing.T) {
	g := NewWithT(t)
	_, err := kind.New(t.Context(), kind.Options{})
	g.Expect(err).To(MatchError(kind.ErrNoEngine))
	g.Expect(err).To(MatchError(ContainSubstring("cannot connect to the podman daemon")))

	t.Setenv("PATH", t.TempDir())
	_, err = kind.New(t.Context(), kind.Options{Engine: "nerdctl"})
	g.Expect(err).To(MatchError(HaveSuffix("is running:\n  nerdctl is not on PATH")))
}

func scriptedEngine(t *testing.T, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "podman"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestEngineThatHangs(t *testing.T) {
	scriptedEngine(t, "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := kind.New(ctx, kind.Options{Engine: "podman"})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("podman did not answer")))
}

func TestEveryVersionHasAPinnedImage(t *testing.T) {
	g := NewWithT(t)
	for _, version := range clusters.AllVersions() {
		g.Expect(kind.Options{}.NodeImage(version)).To(MatchRegexp(fmt.Sprintf(`^docker.io/kindest/node:v1\.%d\.\d+@sha256:[0-9a-f]{64}$`, version.Minor)))
	}
	_, err := kind.Options{}.NodeImage(clusters.Version{Minor: 30, Patch: 3, Exact: true})
	g.Expect(err).To(MatchError(ContainSubstring("--node-image 1.30=IMAGE")))
}
