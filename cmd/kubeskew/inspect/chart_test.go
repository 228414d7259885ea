//go:build e2e

package inspect

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAChartIsRenderedForTheNewVersion(t *testing.T) {
	g, image, dir := NewWithT(t), startRegistry(t).push(toolImage("amd64", oldTool())), t.TempDir()
	// Its role holds in the namespace of the release, which may be any.
	addOn := strings.NewReplacer("namespace: ops", "namespace: '{{ .Release.Namespace }}'", "ClusterRoleBinding, metadata: {",
		"RoleBinding, metadata: {namespace: '{{ .Release.Namespace }}', ").
		Replace(installed("tool", may("update", "apps", "deployments"), "{{ .Values.image }}"))
	writeFile(dir, "charts/restarter/Chart.yaml", "{apiVersion: v2, name: restarter, version: 1.0.0}")
	writeFile(dir, "charts/restarter/values.yaml", "image: "+image)
	writeFile(dir, "charts/restarter/templates/tool.yaml", addOn)
	writeFile(dir, "charts/restarter/templates/old.yaml", `
apiVersion: policy/{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}v1{{ else }}v1beta1{{ end }}
kind: PodDisruptionBudget
metadata: {name: tool}
---
{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: tool}}`)
	workloads := writeFile(dir, "apps.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: "+withSleep+"}")
	must(exec.Command("helm", "package", dir+"/charts/restarter", "--destination", dir).Output())

	for _, target := range []string{"/charts", "/charts/restarter", "/restarter-1.0.0.tgz"} {
		report := run(t, Options{Targets: []string{dir + target}, Workloads: []string{workloads}})
		g.Expect(tableOf(report)).To(ConsistOf(MatchRegexp(`^restarter\S* v0.28 writes IN USE: preStop.sleep in Deployment shop/web`)))
		g.Expect(report.RemovedAPIs).To(ConsistOf(HaveField("Kind", "PodSecurityPolicy")))
		g.Expect(report.Skipped).To(BeEmpty())
	}

	writeFile(dir, "charts/other/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}")
	writeFile(dir, "charts/other/templates/a.yaml", `{{ fail "give a licence" }}`)
	g.Expect(tableOf(run(t, Options{Targets: []string{dir + "/charts"}}))).To(ContainElement(ContainSubstring("other - unknown can't tell: it was not rendered")))
}
