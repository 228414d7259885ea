//go:build e2e

package draft

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd/crdtest"
)

func TestAChartOfAWebhook(t *testing.T) {
	text := expectDraft(t, "", files{
		"Chart.yaml":  "{apiVersion: v2, name: injector, version: 1.0.0}",
		"values.yaml": "resource: pods",
		"templates/hooks.yaml": configuration("Mutating", "", "{{ .Values.resource }}",
			"namespaceSelector: {matchLabels: {mesh: 'on'}}, objectSelector: {matchExpressions: [{key: inject, operator: In, values: ['yes']}]}, "),
		"templates/deployment.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: injector}, spec: {template: {spec: {containers: [{
  image: injector, args: [serve, "--listen=:8443", --tls-cert-file=/certs/crt, --tls-private-key-file=/certs/key, --verbose],
  env: [{name: LEVEL, value: info}, {name: SERVER, value: "https://example.com"}, {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]}]}}}}`,
	}, `
	name: my-tool
	type: webhook
	command: ["${binary}", serve, "--listen=127.0.0.1:${port}", "--tls-cert-file=${certDir}/tls.crt", "--tls-private-key-file=${certDir}/tls.key"]
	env: {POD_NAMESPACE: "${namespace}"}
	setup: [../My Tool, {object: {apiVersion: v1, kind: Namespace, metadata: {name: "${namespace}", labels: {mesh: "on"}}}}]
	kinds: [Pod]
	optIn: {metadata: {labels: {inject: "yes"}}}`)
	NewWithT(t).Expect(text).To(ContainSubstring("Its pod has SERVER, LEVEL."))
}

func TestAChartThatDoesNotRenderIsNamed(t *testing.T) {
	text := expectDraft(t, "", files{
		"Chart.yaml": "{apiVersion: v2, name: tool, version: 1.0.0}", "templates/a.yaml": `{{ fail "give\na licence" }}`,
		"crds/app.yaml": definition("App", fields{"template": crdtest.Template(30)}),
	}, "setup: [../My Tool/crds]")
	NewWithT(t).Expect(text).To(MatchRegexp(`# Not read: helm template .*licence`))
}
