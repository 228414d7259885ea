package inspect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
)

// In each folder the add-on's account is bound to view, so that its access seems to be known.
func TestAnAddOnThatCanWriteIsNeverCalledHarmless(t *testing.T) {
	reference := startRegistry(t).push(toolImage("amd64", oldTool()))
	binding := func(role, account, namespace string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: " + role + "}, " +
			"roleRef: {kind: ClusterRole, name: " + role + "}, " +
			"subjects: [{kind: ServiceAccount, name: " + account + ", namespace: '" + namespace + "'}]}"
	}
	addOn := binding("view", "tool", "system") + `
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: tool, namespace: system}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: tool, namespace: system},
 spec: {template: {spec: {serviceAccountName: tool, containers: [{name: tool, image: "` + reference + `"}]}}}}`
	writes := binding("edit", "tool", "system")
	const both = "resources: [tool.yaml, rbac.yaml]\n"

	for name, c := range map[string]struct {
		files map[string]string
		want  access.Class
	}{
		"it only reads":           {map[string]string{"kustomization.yaml": "resources: [tool.yaml]\nnamespace: ops"}, access.None},
		"another account's right": {map[string]string{"rbac.yaml": binding("edit", "tool", "ops"), "kustomization.yaml": both}, access.None},
		"a kustomization's namespace": {map[string]string{
			"rbac.yaml": binding("edit", "tool", "ops"), "kustomization.yaml": both + "namespace: ops",
		}, access.Whole},
		"an overlay's namespace": {map[string]string{
			"rbac.yaml": binding("edit", "tool", "ops"), "kustomization.yaml": both,
			"overlay/kustomization.yaml": "resources: [..]\nnamespace: ops",
		}, access.Whole},
		"a kustomization's prefix": {map[string]string{
			"rbac.yaml": binding("edit", "my-tool", "system"), "kustomization.yaml": both + "namePrefix: my-",
		}, access.Whole},
		"a resource with another ending": {map[string]string{
			"rbac.txt": writes, "kustomization.yaml": "resources: [tool.yaml, rbac.txt]",
		}, access.Whole},
		"a patch of the account": {map[string]string{
			"patch.yaml":         "[{op: replace, path: /spec/template/spec/serviceAccountName, value: admin}]",
			"kustomization.yaml": "resources: [tool.yaml]\npatches: [{path: patch.yaml, target: {kind: Deployment}}]",
		}, access.Unknown},
		"a role that the kustomization leaves out": {map[string]string{
			"rbac.yaml": writes, "kustomization.yaml": "resources: [tool.yaml]",
		}, access.Whole},
		"a linked folder": {map[string]string{"../shared/rbac.yaml": writes}, access.Whole},
		"an OpenShift Template": {map[string]string{
			"rbac.yaml": "{apiVersion: template.openshift.io/v1, kind: Template, parameters: [{name: NAME, value: tool}, {name: NS}], " +
				"objects: [" + binding("edit", "'${NAME}'", "${NS}") + "]}",
		}, access.Whole},
		"OpenShift's own binding": {map[string]string{
			"rbac.yaml": strings.Replace(writes, "rbac.authorization.k8s.io", "authorization.openshift.io", 1),
		}, access.Unknown},
		"an installer's own kind": {map[string]string{
			"rbac.yaml": "{apiVersion: example.com/v1, kind: Bundle, spec: {permissions: [{rules: [{verbs: [update], resources: [pods]}]}]}}",
		}, access.Unknown},
		"a manifest as text": {map[string]string{
			"rbac.yaml": `{apiVersion: v1, kind: ConfigMap, data: {rbac: "` + writes + `"}}`,
		}, access.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWithLink(t, addOn, c.files)
			NewWithT(t).Expect(run(t, Options{Targets: []string{dir}}).Tools).To(ConsistOf(HaveField("Class", c.want)))
		})
	}
}

func TestWorkloadsInALinkedFolderOrATemplateAreSearched(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: app}]}}"
	dir := folderWithLink(t, pod, map[string]string{
		"../shared/pod.yaml": pod, "template.yaml": "{apiVersion: v1, kind: Template, objects: [" + pod + "]}",
	})
	report := run(t, Options{Targets: []string{goMod(t, "require k8s.io/api v0.28.4")}, Workloads: []string{dir}})
	NewWithT(t).Expect(report.Workloads).To(Equal(3))
}

// folderWithLink makes a folder with tool.yaml, other files, and a link to ../shared.
func folderWithLink(t *testing.T, tool string, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "add-on")
	files["tool.yaml"] = tool
	check(os.MkdirAll(filepath.Join(dir, "../shared"), 0o755))
	for name, text := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		writeFile(dir, name, text)
	}
	check(os.Symlink("../shared", filepath.Join(dir, "linked")))
	return dir
}
