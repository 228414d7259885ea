//go:build e2e

package backends

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

const webhookMark = "specimen.kubeskew.io/mark"

// wantConfined fails unless a run's webhook marks a pod in the run's namespace, and not one in another.
func (b borrowed) wantConfined(t *testing.T, run *harness.Process) {
	g := NewWithT(t)
	g.Eventually(run.Output).Should(ContainSubstring("testing"))
	admit := func(namespace string) (*corev1.Pod, error) {
		return b.client.CoreV1().Pods(namespace).Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "bystander", Annotations: map[string]string{"specimen.kubeskew.io/inject": "true"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
	g.Expect(admit("default")).To(HaveField("Annotations", Not(HaveKey(webhookMark))))
	g.Expect(admit(b.namespaceOf(t, run))).To(HaveField("Annotations", HaveKey(webhookMark)))
}

func (b borrowed) registeredWebhook(t *testing.T) {
	run := b.start(t, harness.Specimen(t, "webhook", "v0.28", "append"))
	b.wantConfined(t, run)
	run.Finish(t).WantClean(t)
}

// policyKeys set up a policy that refuses one name, for every kind and in every namespace.
const policyKeys = `
setup:
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: specimen}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps, namespaces], operations: [CREATE]}]
        validations: [{expression: "object.metadata.name != 'bystander'"}]
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: specimen}
      spec: {policyName: specimen, validationActions: [Deny]}
`

func (b borrowed) admissionPolicy(t *testing.T) {
	g := NewWithT(t)
	run := b.start(t, extend(t, "deployment", "patch", policyKeys), "--settle=10s")
	g.Eventually(run.Output).Should(ContainSubstring("testing"))
	bystander, dryRun := metav1.ObjectMeta{Name: "bystander"}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	admit := func(namespace string) error {
		_, err := b.client.CoreV1().ConfigMaps(namespace).Create(t.Context(), &corev1.ConfigMap{ObjectMeta: bystander}, dryRun)
		return err
	}
	g.Eventually(admit, "10s").WithArguments(b.namespaceOf(t, run)).Should(MatchError(ContainSubstring("ValidatingAdmissionPolicy")))
	g.Expect(admit("default")).To(Succeed())
	g.Expect(b.client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: bystander}, dryRun)).Error().NotTo(HaveOccurred())
	run.Finish(t).WantClean(t)
}

// installedWebhookKeys install a configuration that asks for every namespace.
const installedWebhookKeys = `
install:
  from:
    - TESTDATA/manifests
    - object:
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: specimen}
        webhooks:
          - name: inject.specimen.kubeskew.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig: {url: "https://127.0.0.1:%d/mutate", caBundle: %q}
            rules:
              - {apiGroups: ["", apps], apiVersions: [v1], resources: [pods, deployments], operations: [CREATE, UPDATE]}
`

// No kubelet runs the installed Deployment, so the test runs its webhook.
func (b borrowed) installedWebhook(t *testing.T) {
	g := NewWithT(t)
	authority, err := pki.NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := authority.Server("127.0.0.1")
	g.Expect(err).NotTo(HaveOccurred())
	dir := t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "tls.crt"), pair.CertPEM, 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "tls.key"), pair.KeyPEM, 0o600)).To(Succeed())
	port, err := process.FreePort()
	g.Expect(err).NotTo(HaveOccurred())
	log := gbytes.NewBuffer()
	cmd := exec.Command(harness.SpecimenProgram(t, "v0.28"), "webhook", "--fault=typed-diff", fmt.Sprint("--port=", port), "--cert-dir="+dir)
	cmd.Stderr = log
	webhook, err := process.Start(cmd)
	g.Expect(err).NotTo(HaveOccurred())
	defer webhook.Stop(0)
	g.Eventually(log).Should(gbytes.Say("specimen ready"))

	profile := extend(t, "webhook", "dead", fmt.Sprintf(installedWebhookKeys, port, base64.StdEncoding.EncodeToString(authority.CertPEM)))
	withoutLog := b.start(t, profile).Finish(t)
	withoutLog.WantExit(t, 3)
	g.Expect(withoutLog.Output).To(ContainSubstring("--audit-log"))

	run := b.start(t, profile, "--audit-log="+b.info.AuditLog)
	b.wantConfined(t, run)
	outcome := run.Finish(t)
	outcome.WantExit(t, 1)
	outcome.Want(t,
		harness.Want{Check: "preserve.plain", Kind: "Deployment", Outcome: result.Pass},
		harness.Want{Check: "preserve.prestop-sleep", Kind: "Deployment", Outcome: result.Fail, Reason: result.Rejected},
		harness.Want{Check: "preserve.apparmor-profile", Kind: "Deployment", Outcome: result.Fail, Reason: result.Lost})
}
