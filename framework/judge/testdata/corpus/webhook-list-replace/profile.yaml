apiVersion: kubeskew/v1
name: specimen-webhook-v1beta1
type: webhook
vars: {binary: "", fault: append}
command: ["${binary}", webhook, "--fault=${fault}", "--port=${port}", "--cert-dir=${certDir}", --review-version=v1beta1]
ready: {log: specimen ready}
webhook: {path: /mutate, operations: [CREATE, UPDATE], reviewVersions: [v1beta1]}
kinds: [Pod]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/inject: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - pod.spec.initContainers[*].env[name=SPECIMEN_*]
  - pod.spec.initContainers[name=specimen-*]
