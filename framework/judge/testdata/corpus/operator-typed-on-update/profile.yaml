apiVersion: kubeskew/v1
name: specimen-conversion
type: operator
vars: {binary: "", fault: unstructured}
command: ["${binary}", operator, "--fault=${fault}", "--namespace=${namespace}", "--port=${port}", "--cert-dir=${certDir}"]
ready: {log: specimen ready}
setup: [manifests/widgets-converted.yaml]
resource:
  apiVersion: specimen.kubeskew.io/v1alpha1
  kind: Widget
  spec: {pod: "${pod}"}
children:
  - kind: Deployment
owns:
  - pod.metadata.labels["specimen.kubeskew.io/widget"]
