//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
)

// followGuide runs all the commands of a page, in order. Each must succeed.
func followGuide(t *testing.T, page, dir string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(specimens.Checkout, "docs", page))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	return shell(t, dir, 0, script.String())
}

func TestTheMaintainersGuide(t *testing.T) {
	t.Parallel()
	NewWithT(t).Expect(strings.Count(followGuide(t, "test-your-tool.md", t.TempDir()), "passed on Kubernetes 1.34")).To(Equal(3))
}

func TestTheVendorsGuide(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell(t, dir, 0, "cp "+harness.SpecimenProgram(t, "v0.28")+" widget; (cat "+specimens.Profile("deployment")+"; echo 'k8s: 1.30') > kubeskew.yaml")
	NewWithT(t).Expect(followGuide(t, "certify-a-tool.md", dir)).To(And(ContainSubstring("is the build that was tested"), ContainSubstring("SAME The results")))
}

func TestTheUpgradeGuide(t *testing.T) {
	t.Parallel()
	image, cluster := pushSpecimen(t, "reloader"), clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}})
	dir := writeFiles(t, map[string]string{
		"addons/a.yaml": addOn("reloader", image, "update", "deployments"),
		"apps/a.yaml":   strings.ReplaceAll(application, "IMAGE", image),
		// An audit that calls no webhook is inconclusive.
		"shop.yaml": strings.NewReplacer(": allow", ": shop", "Mutating", "Validating").Replace(serveWebhook(t, "allow")),
	})
	shell(t, dir, 0, "cp "+cluster.Info().Kubeconfig+` cluster.kubeconfig; export KUBECONFIG=cluster.kubeconfig KUBECACHEDIR=cache
		kubectl create -f addons -f apps -f shop.yaml`)
	g, output := NewWithT(t), followGuide(t, "before-you-upgrade.md", dir)
	g.Expect(strings.Count(output, "IN USE: preStop.sleep in Deployment default/checkout")).To(Equal(2))
	g.Expect(output).To(ContainSubstring("Verdict: pass"))
}
