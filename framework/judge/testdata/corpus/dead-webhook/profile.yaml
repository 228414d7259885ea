apiVersion: kubeskew/v1
name: specimen-webhook-adopted
type: webhook
vars: {binary: "", fault: append}
command: ["${binary}", webhook, "--fault=${fault}", "--port=${port}", "--cert-dir=${certDir}"]
ready: {log: specimen ready}
setup: [manifests/webhook.yaml]
kinds: [Pod, Deployment]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/inject: "true"}
    labels: {specimen.kubeskew.io/selected: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - pod.spec.initContainers[*].env[name=SPECIMEN_*]
  - pod.spec.initContainers[name=specimen-*]
