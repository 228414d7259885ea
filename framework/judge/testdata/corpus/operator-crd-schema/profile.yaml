apiVersion: kubeskew/v1
name: specimen-operator
type: operator
vars: {binary: "", fault: unstructured}
command: ["${binary}", operator, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
setup: [manifests/widgets.yaml]
resource:
  apiVersion: specimen.kubeskew.io/v1
  kind: Widget
  spec: {template: "${pod}"}
children:
  - kind: Deployment
owns:
  - pod.metadata.labels["specimen.kubeskew.io/widget"]
