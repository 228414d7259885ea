//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
)

func TestARunReplacesOnlyWhatARunWrote(t *testing.T) {
	t.Parallel()
	g := gomega.NewWithT(t)
	tool := scripted(t, `kubectl annotate "$1" done=true`)
	runInto := func(dir string) *harness.Outcome {
		return harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain", "--out", dir)
	}
	out := t.TempDir()
	runInto(out).WantClean(t)
	runInto(out).WantClean(t)

	wantRefusal := func(dir, mine string) {
		t.Helper()
		before, err := os.ReadFile(mine)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		outcome := runInto(dir)
		outcome.WantExit(t, 2)
		g.Expect(outcome.Output).To(gomega.And(gomega.ContainSubstring(filepath.Base(mine)), gomega.Not(gomega.ContainSubstring("starting"))))
		g.Expect(os.ReadFile(mine)).To(gomega.Equal(before))
	}
	notes := filepath.Join(out, "apiserver-1.30", "notes.txt")
	g.Expect(os.WriteFile(notes, []byte("mine"), 0o644)).To(gomega.Succeed())
	wantRefusal(out, notes)

	// A baseline that is kept beside the profile does not make that folder ours.
	project := filepath.Dir(tool[0])
	g.Expect(os.Rename(filepath.Join(out, "report.json"), filepath.Join(project, "report.json"))).To(gomega.Succeed())
	wantRefusal(project, tool[0])
}
