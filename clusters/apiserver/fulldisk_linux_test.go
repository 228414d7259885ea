//go:build e2e

package apiserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/clustertest/smalldisk"
)

func TestAFullDiskFailsTheStart(t *testing.T) {
	smalldisk.Run(t, 1<<20, func(dir string) {
		g := NewWithT(t)
		spec := clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: t.TempDir()}
		backend := clustertest.Backend(t)
		g.Expect(backend.Prepare(t.Context(), spec, nil)).To(Succeed())
		t.Setenv("TMPDIR", dir)
		g.Expect(backend.Start(t.Context(), spec, nil)).Error().To(MatchError(syscall.ENOSPC))
		g.Expect(os.ReadDir(dir)).To(BeEmpty())
	})
}

func TestAFullDiskLosesTheClusterButNotTheRun(t *testing.T) {
	const size = 16 << 20
	smalldisk.Run(t, size, func(dir string) {
		g := NewWithT(t)
		spec := clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: t.TempDir()}
		g.Expect(clustertest.Backend(t).Prepare(t.Context(), spec, nil)).To(Succeed())
		t.Setenv("TMPDIR", dir)
		cluster := clustertest.Start(t, spec)
		filler := filepath.Join(dir, "filler")
		g.Expect(os.WriteFile(filler, make([]byte, size), 0o600)).To(MatchError(syscall.ENOSPC))

		go call(must(cluster.Info().RESTConfig()), inDefault+"configmaps",
			fmt.Sprintf(`{"metadata":{"name":"big"},"data":{"text":%q}}`, strings.Repeat("x", 900_000)))
		g.Eventually(cluster.Lost(), time.Minute).Should(Receive(MatchError(ContainSubstring("no space left"))))
		g.Expect(cluster.Stop(t.Context())).To(Succeed())
		g.Expect(filepath.Glob(dir + "/*")).To(ConsistOf(filler))
	})
}
