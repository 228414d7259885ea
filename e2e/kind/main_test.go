//go:build kind

// Package kind tests on real kind clusters. It needs a container engine: make test-kind.
package kind

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
)

// The engine, and more flags for each run on kind, such as --node-image and --timeout.
var (
	engine = cmp.Or(os.Getenv("KIND_ENGINE"), "docker")
	onKind = append([]string{"run", "--backend=kind", "--engine=" + engine}, strings.Fields(os.Getenv("KIND_ARGS"))...)
	// anyRun are for both back ends, such as a longer --settle.
	anyRun = append([]string{"--k8s=1.34"}, strings.Fields(os.Getenv("RUN_ARGS"))...)
)

// With k8s.io/api v0.28, the loss of the first field is refused by the server, and that of the second is silent.
const checks = "--checks=preserve.plain,preserve.prestop-sleep,preserve.apparmor-profile,behaviour"

func start(t *testing.T, profile []string, args ...string) *harness.Process {
	t.Helper()
	return harness.Start(t, nil, slices.Concat(onKind, anyRun, profile, []string{checks}, args)...)
}

// runOnBoth wants the verdicts of the apiserver back end from kind, and no cluster left.
func runOnBoth(t *testing.T, profile []string, args ...string) *harness.Outcome {
	t.Helper()
	outcome := start(t, profile, args...).Finish(t)
	outcome.WantVerdictsOf(t, harness.Run(t, profile, slices.Concat(anyRun, []string{checks}, args)...))
	wantNoCluster(t)
	return outcome
}

func clean(t *testing.T) string {
	t.Helper()
	outcome := harness.Command(t, "clean", "--engine="+engine)
	outcome.WantExit(t, 0)
	return outcome.Output
}

func wantNoCluster(t *testing.T) {
	t.Helper()
	NewWithT(t).Expect(clean(t)).To(ContainSubstring("Nothing to remove"))
}

// rewritten is a copy of a profile's folder, with the profile changed.
func rewritten(t *testing.T, profile []string, change func(string) string) []string {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(dir, os.DirFS(filepath.Dir(profile[0])))).To(Succeed())
	path := filepath.Join(dir, filepath.Base(profile[0]))
	text, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(path, []byte(change(string(text))), 0o600)).To(Succeed())
	return append([]string{path}, profile[1:]...)
}
