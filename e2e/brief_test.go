//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
)

func TestAllThatARunPrintsFitsOnOneScreen(t *testing.T) {
	t.Parallel()
	g, dir := NewWithT(t), t.TempDir()
	for name, text := range map[string]string{
		"kubeskew.yaml": "apiVersion: kubeskew/v1\nname: widget\ntype: controller\nkinds: [Deployment]\nsetup: [.]\n" +
			`command: [sh, -c, "seq 50; echo 'error: no Secret'; echo bye; exit 7"]`,
		// kustomize warns of commonLabels.
		"kustomization.yaml": "commonLabels: {app: widget}\nconfigMapGenerator: [{name: settings, literals: [a=b]}]",
	} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	for _, c := range []struct {
		profile   []string
		mostLines int
		says      []string
	}{
		{harness.Specimen(t, "deployment", "v0.28", "put"), 40, []string{"FAIL Deployment: `lifecycle.preStop.sleep`"}},
		{harness.Specimen(t, "deployment", "v0.28", "patch"), 20, []string{"PASS"}},
		{[]string{dir}, 25, []string{"exit status 7", "error: no Secret", "tool.log"}},
	} {
		outcome := harness.Run(t, c.profile, "--k8s", "1.30", "--verbose=false")
		outcome.WantOutput(t, c.says...)
		g.Expect(strings.Count(outcome.Output, "\n")).To(BeNumerically("<=", c.mostLines))
		g.Expect(outcome.Output).NotTo(ContainSubstring("commonLabels"))
	}
}
