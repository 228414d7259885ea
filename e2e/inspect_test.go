//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

// addOn is a Deployment with its own account, which may use some verbs on a resource.
func addOn(name, image, verbs, resource string) string {
	return strings.NewReplacer("NAME", name, "IMAGE", image, "VERBS", verbs, "RESOURCE", resource).Replace(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME, namespace: default}, spec: {selector: {matchLabels: {app: NAME}},
  template: {metadata: {labels: {app: NAME}}, spec: {serviceAccountName: NAME, containers: [{name: tool, image: "IMAGE:NAME", command: [/tool]}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAME}, rules: [{apiGroups: ["*"], resources: [RESOURCE], verbs: [VERBS]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAME},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}, subjects: [{kind: ServiceAccount, name: NAME, namespace: default}]}
`)
}

const (
	injector = `---
{apiVersion: v1, kind: Service, metadata: {name: injector, namespace: default}, spec: {selector: {app: injector}, ports: [{port: 443}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: injector}, webhooks: [{
  name: injector.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: injector, namespace: default}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}]}
`
	application = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: checkout, namespace: default}, spec: {selector: {matchLabels: {app: checkout}},
  template: {metadata: {labels: {app: checkout}}, spec: {containers: [{name: app, image: "IMAGE:never-pushed", lifecycle: {preStop: {sleep: {seconds: 5}}}}]}}}}
`
)

// pushSpecimen serves the v0.28 specimen on loopback, under each tag.
func pushSpecimen(t *testing.T, tags ...string) (repository string) {
	g, server := NewWithT(t), httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	program, err := os.ReadFile(harness.SpecimenProgram(t, "v0.28"))
	g.Expect(err).NotTo(HaveOccurred())
	repository = server.Listener.Addr().String() + "/tool"
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	g.Expect(files.WriteHeader(&tar.Header{Name: "tool", Mode: 0o755, Size: int64(len(program))})).To(Succeed())
	g.Expect(files.Write(program)).To(Equal(len(program)))
	g.Expect(files.Close()).To(Succeed())
	image, err := mutate.AppendLayers(empty.Image, static.NewLayer(archive.Bytes(), types.OCIUncompressedLayer))
	g.Expect(err).NotTo(HaveOccurred())
	for _, tag := range tags {
		reference, err := name.NewTag(repository + ":" + tag)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(remote.Write(reference, image)).To(Succeed())
	}
	return repository
}

func TestInspectSortsAddOnsByWhatTheyMayDo(t *testing.T) {
	t.Parallel()
	g, image := NewWithT(t), pushSpecimen(t, "reloader", "injector", "scaler", "ingress")
	cluster := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}}).Info()
	var many strings.Builder
	for i := range 260 {
		fmt.Fprintf(&many, "---\n{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {type: ExternalName, externalName: example.test}}\n", i)
	}
	dir := writeFiles(t, map[string]string{
		"addons/a.yaml":        addOn("ingress", image, "update", "ingresses, services/status") + addOn("scaler", image, "patch", "deployments"),
		"addons/b.yaml":        addOn("injector", image, "get", "secrets") + injector + addOn("reloader", image, "update", "deployments"),
		"apps/checkout.yaml":   strings.ReplaceAll(application, "IMAGE", image),
		"apps/many.yaml":       many.String(),
		"apps/template.yml":    "{{ if .Values.on }}\nkind: Pod\n{{ end }}",
		"apps/old-cronjob.yml": "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: old}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{image: old}]}}}}}}",
	})
	kubeconfig := " --kubeconfig " + cluster.Kubeconfig
	shell(t, dir, 0, "kubectl --cache-dir cache create -f addons -f apps/checkout.yaml -f apps/many.yaml"+kubeconfig)

	read := func(exit int, args string) (report inspect.Report, rows []string) {
		g.Expect(json.Unmarshal([]byte(shell(t, dir, exit, "kubeskew inspect --k8s 1.33 --json "+args+" 2>/dev/null")), &report)).To(Succeed())
		for _, tool := range report.Tools {
			rows = append(rows, strings.TrimPrefix(tool.Target, image+":")+" "+string(tool.Class))
		}
		return report, rows
	}
	for _, args := range []string{kubeconfig, "addons --workloads apps --from 1.30"} {
		report, rows := read(0, args)
		g.Expect(rows).To(Equal([]string{"reloader writes-whole", "injector admission", "scaler patches", "ingress cannot-write"}), args)
		g.Expect(report.From).To(Equal("1.30"))
		g.Expect(report.Workloads).To(BeNumerically(">", 260), "more than a page")
		g.Expect(report.Tools[0].EnoughAPI).To(Equal("v0.33"))
		g.Expect(report.Tools[1].Fields[0].Exposed).To(Equal([]string{"Deployment default/checkout"}))
		g.Expect(report.Tools[3].Fields).To(HaveEach(HaveField("OutOfReach", true)))
	}
	const upgrade = "kubeskew inspect addons --workloads apps --from 1.30 --k8s 1.33"
	g.Expect(shell(t, dir, 0, upgrade)).To(MatchRegexp(
		`(?s)from 1.30 to 1.33: 3 of 4.*reloader +v0.28 +writes +IN USE.*injector +v0.28 +webhook.*scaler +v0.28 +patches.*ingress +v0.28 +reads` +
			`.*batch/v1beta1 CronJob \(1\): removed in 1.25`))
	g.Expect(shell(t, dir, 0, upgrade+" --verbose")).To(MatchRegexp(`(?s)v0.33 is enough.*next: move to.*Skipped:.*template.yml: a template`))
	g.Expect(shell(t, dir, 3, upgrade+" --no-pull")).To(ContainSubstring("its image was not pulled"))

	t.Log("RBAC that cannot be read is unknown")
	g.Expect(os.WriteFile(filepath.Join(dir, "addons", "c.yaml"), []byte("kind: ClusterRole\n{{ include \"rules\" . }}\nrules: []"), 0o600)).To(Succeed())
	_, rows := read(0, "addons")
	g.Expect(rows).To(ContainElements("ingress unknown", "scaler unknown"))
	shell(t, dir, 0, "cp "+cluster.Kubeconfig+` viewer; export KUBECONFIG=viewer KUBECACHEDIR=cache
		kubectl create clusterrole lister --verb list --resource deployments,services; kubectl create clusterrolebinding lister --clusterrole lister --user viewer
		until kubectl auth can-i list deployments --as viewer; do sleep 0.1; done
		kubectl config set "users.$(kubectl config view -o jsonpath='{.users[0].name}').act-as" viewer`)
	report, rows := read(3, "--kubeconfig viewer")
	g.Expect(rows).To(ContainElement("ingress unknown"))
	g.Expect(report.Skipped).To(ContainElement(HaveField("File", "the cluster's clusterroles")))
	g.Expect(shell(t, dir, 2, "kubeskew inspect addons --k8s 1.29-1.34")).To(ContainSubstring("--from 1.29 --k8s 1.34"))
}
