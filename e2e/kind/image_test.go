//go:build kind

package kind

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
)

// A name that no registry has, so the node can only have got it from the engine.
const localImage = "example.test/reloader:local"

func TestLocalImageIsLoaded(t *testing.T) {
	g := NewWithT(t)
	running := slices.IndexFunc(kind.Engines, func(engine string) bool { return exec.Command(engine, "info").Run() == nil })
	g.Expect(running).NotTo(Equal(-1), "no engine is running")
	engine := kind.Engines[running]

	source, dir := filepath.Join(specimens.Checkout, "fixtures", "profiles", "reloader"), t.TempDir()
	g.Expect(os.CopyFS(dir, os.DirFS(source))).To(Succeed())
	image := edit(t, filepath.Join(dir, "install.yaml"), `ghcr\.io/\S+`, localImage)
	edit(t, filepath.Join(dir, "profile.yaml"), `(?m)^install:`, "install:\n  images: ['"+localImage+"']")
	g.Expect(os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte("FROM "+image+"\n"), 0o600)).To(Succeed())
	output, err := exec.Command(engine, "build", "--tag", localImage, dir).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	t.Cleanup(func() { _ = exec.Command(engine, "rmi", localImage).Run() })

	harness.Run(t, []string{filepath.Join(dir, "profile.yaml")}, onKind, "--engine="+engine, "--k8s=1.34", "--checks=preserve.plain").WantClean(t)
}

// edit replaces a pattern in a file, and returns what it matched.
func edit(t *testing.T, file, pattern, replacement string) string {
	g := NewWithT(t)
	text, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	expression := regexp.MustCompile(pattern)
	g.Expect(text).To(MatchRegexp(pattern))
	g.Expect(os.WriteFile(file, expression.ReplaceAllLiteral(text, []byte(replacement)), 0o600)).To(Succeed())
	return string(expression.Find(text))
}
