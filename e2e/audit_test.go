//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/audit"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// serveWebhook runs the specimen with one fault, and gives the manifests of a namespace of that name which it watches.
func serveWebhook(t *testing.T, fault string) string {
	g := NewWithT(t)
	authority, err := pki.NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := authority.Server("127.0.0.1")
	g.Expect(err).NotTo(HaveOccurred())
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	g.Expect(err).NotTo(HaveOccurred())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	g.Expect(free.Close()).To(Succeed())

	certDir, log := writeFiles(t, map[string]string{"tls.crt": string(pair.CertPEM), "tls.key": string(pair.KeyPEM)}), gbytes.NewBuffer()
	cmd := exec.CommandContext(t.Context(), harness.SpecimenProgram(t, "v0.28"), "webhook", "--fault="+fault, "--port="+port, "--cert-dir="+certDir)
	cmd.Stdout, cmd.Stderr = log, log
	g.Expect(cmd.Start()).To(Succeed())
	t.Cleanup(func() { _ = cmd.Wait() })
	g.Eventually(log, "2m").Should(gbytes.Say("specimen ready"))
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %[1]s}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{
  name: %[1]s.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:%[2]s/mutate", caBundle: %[3]s},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}]}
`, fault, port, base64.StdEncoding.EncodeToString(authority.CertPEM))
}

func TestAuditTellsAFaultyWebhookFromItsTwin(t *testing.T) {
	t.Parallel()
	g, cluster := NewWithT(t), clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}})
	dir := writeFiles(t, map[string]string{"hooks.yaml": serveWebhook(t, "append") + serveWebhook(t, "typed-diff")})
	const optIn = "specimen.kubeskew.io/inject=true"
	shell(t, dir, 0, "cp "+cluster.Info().Kubeconfig+` config; export KUBECONFIG=config KUBECACHEDIR=cache; kubectl create -f hooks.yaml
		until kubectl -n typed-diff run probe --image app --annotations `+optIn+` --dry-run=server -o yaml | grep SPECIMEN_; do sleep 0.1; done`)
	const command = "kubeskew audit --kubeconfig config --annotation " + optIn + " --namespace "

	g.Expect(shell(t, dir, 1, command+"typed-diff")).To(MatchRegexp(`(?s)preserve.prestop-sleep in Pod.*must specify a handler type.*at fault: typed-diff.example.test`))
	var twin audit.Report
	g.Expect(json.Unmarshal([]byte(shell(t, dir, 0, command+"append --json")), &twin)).To(Succeed())
	g.Expect(twin.Results).To(ContainElement(And(HaveField("Check", "preserve.prestop-sleep"), HaveField("Kind", "Pod"), HaveField("Outcome", result.Pass))))
	g.Expect(shell(t, dir, 0, "kubectl --kubeconfig config --cache-dir cache get pods,deployments -A")).To(ContainSubstring("No resources found"))

	g.Expect(shell(t, dir, 3, "kubeskew audit --kubeconfig config --namespace append --label no=effect")).To(ContainSubstring("Verdict: inconclusive"))
	for args, says := range map[string]string{
		"--kubeconfig config -n nowhere":              "nowhere",
		"--kubeconfig config -n append --context far": `no context "far"`,
		"-n append": "picks no cluster",
	} {
		g.Expect(shell(t, dir, 2, "KUBECONFIG=config kubeskew audit "+args)).To(ContainSubstring(says))
	}
	shell(t, dir, 3, `sed 's|server: .*|server: https://127.0.0.1:1|' config > down; kubeskew audit --kubeconfig down -n append`)
}
