//go:build e2e

package backends

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

// TestExistingIsFenced needs no controllers. The rules themselves are tested in framework/tool/fence.
func TestExistingIsFenced(t *testing.T) {
	t.Parallel()
	info := clustertest.Start(t, clusters.Spec{Version: v130}).Info()
	b := borrowed{info, clientOf(info)}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	NewWithT(t).Eventually(b.client.CoreV1().ServiceAccounts("default").Create).WithArguments(t.Context(), account, metav1.CreateOptions{}).ShouldNot(BeNil())

	t.Run("self-updating webhook", b.selfUpdatingWebhook)
	t.Run("steps", b.stepsAreFenced)
	t.Run("custom resource", b.theirCustomResourceSurvives)
}

// selfUpdating replaces its configuration as it starts, with one for every namespace.
const selfUpdating = `
apiVersion: kubeskew/v1
name: self-updating
type: webhook
command: ["${workDir}/start"]
ready: {log: specimen ready}
setup:
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: injector}
      webhooks: [{HOOK, clientConfig: {service: {name: injector, namespace: default, path: /mutate}}}]
files:
  start: |
    #!/bin/sh -e
    kubectl replace --validate=false -f - <<END
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: injector}
    webhooks: [{HOOK, clientConfig: {url: "https://127.0.0.1:${port}/mutate", caBundle: $(base64 <${certDir}/ca.crt | tr -d '\n')}}]
    END
    exec SPECIMEN webhook --fault=append --port=${port} --cert-dir=${certDir}
kinds: [Pod]
optIn: {metadata: {annotations: {specimen.kubeskew.io/inject: "true"}}}
owns: ['metadata.annotations["specimen.kubeskew.io/mark"]', 'container.env[name=SPECIMEN_*]', 'pod.spec.initContainers[name=specimen-*]']
`

func (b borrowed) selfUpdatingWebhook(t *testing.T) {
	const hook = `name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]`
	g, profile := NewWithT(t), filepath.Join(t.TempDir(), "profile.yaml")
	text := strings.NewReplacer("HOOK", hook, "SPECIMEN", harness.SpecimenProgram(t, "v0.28")).Replace(selfUpdating)
	g.Expect(os.WriteFile(profile, []byte(text), 0o600)).To(Succeed())
	configurations := b.client.AdmissionregistrationV1().MutatingWebhookConfigurations()

	b.start(t, []string{profile}).Finish(t).WantClean(t)
	harness.Run(t, []string{profile}, "--k8s=1.30", twoFields).WantClean(t)

	run := b.start(t, []string{profile}, "--settle=10m")
	b.wantConfined(t, run)
	g.Expect(configurations.Get(t.Context(), "injector", metav1.GetOptions{})).
		To(HaveField("Webhooks", ConsistOf(HaveField("ClientConfig.URL", Not(BeNil())))), "the tool's update was not stored")
	g.Expect(run.Process.Kill()).To(Succeed())
	run.Finish(t)

	harness.Command(t, "clean", "--kubeconfig", b.info.Kubeconfig).WantExit(t, 0)
	g.Expect(configurations.List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", BeEmpty()))
}

// withStep is the deployment specimen, with one more step under given.
func withStep(t *testing.T, step, keys string) []string {
	args := extend(t, "deployment", "patch", keys)
	text, err := os.ReadFile(args[0])
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	text = []byte(strings.Replace(string(text), "\ntrigger:", "\n  - "+step+"\ntrigger:", 1))
	NewWithT(t).Expect(os.WriteFile(args[0], text, 0o600)).To(Succeed())
	return args
}

func (b borrowed) stepsAreFenced(t *testing.T) {
	g, configMaps := NewWithT(t), b.client.CoreV1().ConfigMaps("default")
	theirs, err := configMaps.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "theirs"}}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, step := range []string{
		"exec: [kubectl, annotate, configmaps, --all, --all-namespaces, --overwrite, seen=yes]",
		"patch: {apiVersion: v1, kind: ConfigMap, namespace: default, name: theirs, merge: {data: {seen: 'yes'}}}",
	} {
		outcome := b.start(t, withStep(t, step, ""), "--checks=preserve.plain").Finish(t)
		outcome.WantExit(t, 3)
		outcome.WantOutput(t, "writes only to what its run made")
		g.Expect(configMaps.Get(t.Context(), "theirs", metav1.GetOptions{})).To(Equal(theirs))
	}

	const apiService = `setup: [{object: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.example.com},
  spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: none}}}}]`
	const withinTheRun = `exec: [sh, -ec, "kubectl annotate configmap ${case} seen=yes; kubectl create clusterrole by-step-${case} --verb=get --resource=pods"]`
	outcome := b.start(t, withStep(t, withinTheRun, apiService)).Finish(t)
	outcome.WantClean(t)
	g.Expect(outcome.Report.Clusters[0].Notes).To(ContainElement(ContainSubstring(`APIService "v1.example.com"`)))
	g.Expect(b.client.RbacV1().ClusterRoles().List(t.Context(), metav1.ListOptions{})).
		To(HaveField("Items", Not(ContainElement(HaveField("Name", HavePrefix("by-step-"))))))
}

const widgetCRD = `setup: [{object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}}]`

func (b borrowed) theirCustomResourceSurvives(t *testing.T) {
	const widgets = "/apis/example.com/v1/namespaces/default/widgets"
	g, api, made := NewWithT(t), b.client.CoreV1().RESTClient(), filepath.Join(t.TempDir(), "made")
	run := b.start(t, withStep(t, fmt.Sprintf(`exec: [sh, -c, "until test -e %s; do sleep 0.1; done"]`, made), widgetCRD))
	g.Eventually(func() error {
		return api.Post().AbsPath(widgets).SetHeader("Content-Type", "application/yaml").
			Body([]byte("{apiVersion: example.com/v1, kind: Widget, metadata: {name: theirs}}")).Do(t.Context()).Error()
	}).Should(Succeed())
	g.Expect(os.WriteFile(made, nil, 0o600)).To(Succeed())
	outcome := run.Finish(t)
	outcome.WantClean(t)
	g.Expect(outcome.Report.Clusters[0].Notes).To(ContainElement(ContainSubstring("widgets.example.com default/theirs")))

	cleaned := harness.Command(t, "clean", "--kubeconfig", b.info.Kubeconfig)
	cleaned.WantExit(t, 3)
	cleaned.WantOutput(t, "widgets.example.com default/theirs")
	g.Expect(api.Get().AbsPath(widgets, "theirs").Do(t.Context()).Error()).To(Succeed())
}
