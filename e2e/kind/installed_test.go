//go:build kind

package kind

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

// No registry has this image, so a node can only have got it from the engine.
const image = "example.test/specimen:1"

func buildImage(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	program, err := os.ReadFile(harness.SpecimenProgram(t, "v0.28"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(filepath.Join(dir, "specimen"), program, 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte("FROM scratch\nCOPY specimen /\nENTRYPOINT [\"/specimen\"]\n"), 0o600)).To(Succeed())
	output, err := exec.Command(engine, "build", "--tag", image, dir).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	t.Cleanup(func() { _ = exec.Command(engine, "rmi", image).Run() })
}

// The apiserver back end runs a profile's command, and kind its install.
func withInstall(from string) func(string) string {
	return func(text string) string {
		return fmt.Sprintf("%sinstall:\n  images: [%q]\n  from: %s\n", text, image, from)
	}
}

func TestInstalledTools(t *testing.T) {
	buildImage(t)
	chart := filepath.Join(specimens.Checkout, "e2e", "backends", "testdata", "chart")
	controller := func(t *testing.T, fault string) *harness.Outcome {
		return runOnBoth(t, rewritten(t, harness.Specimen(t, "deployment", "v0.28", fault), withInstall(fmt.Sprintf("[{path: %q, values: {fault: %s}}]", chart, fault))))
	}
	t.Run("faulty controller", func(t *testing.T) {
		outcome := controller(t, "put")
		outcome.Want(t,
			harness.Want{Check: "preserve.prestop-sleep", Outcome: result.Fail, Reason: result.Rejected, Mechanism: "typed-put"},
			harness.Want{Check: "preserve.apparmor-profile", Outcome: result.Fail, Reason: result.Lost, Mechanism: "typed-put"})
		NewWithT(t).Expect(os.ReadFile(filepath.Join(outcome.Dir, "kind-1.34", "tool-pods.log"))).To(ContainSubstring("specimen ready"))
	})
	t.Run("its twin", func(t *testing.T) { controller(t, "patch").WantClean(t) })

	t.Run("webhooks", func(t *testing.T) {
		// Each installed webhook selects the fixtures of its variant, also those that it must leave alone.
		const label = "{metadata: {labels: {for: FAULT}}}"
		selected := func(fault string) string {
			return strings.ReplaceAll("    optIn: "+label+"\n    optOut: "+label+"\n", "FAULT", fault)
		}
		labelled := strings.NewReplacer(
			"  - name: faulty\n", "  - name: faulty\n"+selected("typed-diff"), "  - name: twin\n", "  - name: twin\n"+selected("append"),
			"[CREATE, UPDATE]", "[CREATE]").Replace
		pair := paired(t, harness.Specimen(t, "webhook", "v0.28", "append"), "fault", "typed-diff", "append")
		from := fmt.Sprintf("[%q, %q]", webhookManifest(t, "typed-diff"), webhookManifest(t, "append"))
		wantOnlyTheFaultyToFail(t, runOnBoth(t, rewritten(t, rewritten(t, pair, labelled), withInstall(from))))
	})
}

func webhookManifest(t *testing.T, fault string) string {
	g := NewWithT(t)
	authority, err := pki.NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := authority.Server(fault + ".default.svc")
	g.Expect(err).NotTo(HaveOccurred())
	text, err := os.ReadFile(filepath.Join(specimens.Checkout, "e2e", "kind", "testdata", "webhook.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	encode, path := base64.StdEncoding.EncodeToString, filepath.Join(t.TempDir(), fault+".yaml")
	filled := strings.NewReplacer("FAULT", fault, "AUTHORITY", encode(authority.CertPEM), "CERTIFICATE", encode(pair.CertPEM), "KEY", encode(pair.KeyPEM)).Replace(string(text))
	g.Expect(os.WriteFile(path, []byte(filled), 0o600)).To(Succeed())
	return path
}
