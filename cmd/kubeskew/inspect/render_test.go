package inspect

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAKustomizationIsRenderedOnceWithItsImages(t *testing.T) {
	registry, dir := startRegistry(t), t.TempDir()
	image, unset := registry.push(toolImage("amd64", oldTool())), registry.host+"/unset"
	writeFile(dir, "base/tool.yaml", installed("tool", may("get", "apps", "deployments"), unset))
	writeFile(dir, "base/kustomization.yaml", "resources: [tool.yaml]")
	writeFile(dir, "live/kustomization.yaml", `
resources: [../base]
labels: [{pairs: {app.kubernetes.io/part-of: restarter}}]
images: [{name: "`+unset+`", newName: "`+image+`"}]
patches: [{target: {kind: ClusterRole}, patch: '[{"op": "add", "path": "/rules/0/verbs/-", "value": "update"}]'}]`)
	writeFile(dir, "live/unused.yaml", "{apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: a}, spec: "+
		"{template: {spec: {containers: [{image: '"+unset+"'}]}}}}")
	t.Chdir(dir)
	for _, target := range []string{".", "live", dir} {
		report := run(t, Options{Targets: []string{target}})
		NewWithT(t).Expect(tableOf(report)).To(ConsistOf(HavePrefix("restarter v0.28 writes preStop.sleep")))
		NewWithT(t).Expect(report.Skipped).To(ConsistOf(HaveField("File", HaveSuffix("unused.yaml"))))
		NewWithT(t).Expect(report.RemovedAPIs).To(BeEmpty())
	}
}

func TestAKustomizationDownloadsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("it asked for", r.URL) }))
	defer server.Close()
	for _, base := range []string{
		"resources: [tool.yaml, '" + server.URL + "/more.yaml']",
		"resources: [tool.yaml]\npatches: [{path: '" + server.URL + "/patch.yaml'}]",
		"resources: [tool.yaml]\nconfigMapGenerator: [{name: a, files: ['key=" + server.URL + "/file']}]",
		"resources: [tool.yaml]\ntransformers: ['" + server.URL + "/transformer.yaml']",
	} {
		dir := t.TempDir()
		writeFile(dir, "base/tool.yaml", installed("tool", may("get", "apps", "deployments"), "controller"))
		writeFile(dir, "base/kustomization.yaml", base)
		writeFile(dir, "live/kustomization.yaml", "resources: [../base]")
		report := run(t, Options{Targets: []string{dir}, NoPull: true})
		NewWithT(t).Expect(tableOf(report)).To(ConsistOf(HavePrefix("tool - unknown")))
		NewWithT(t).Expect(report.Skipped).To(ContainElement(HaveField("Why", ContainSubstring("not on this machine"))))
	}
}
