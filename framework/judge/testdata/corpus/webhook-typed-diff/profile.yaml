apiVersion: kubeskew/v1
name: specimen-webhook
type: webhook
vars: {binary: "", fault: append}
command: ["${binary}", webhook, "--fault=${fault}", "--port=${port}", "--cert-dir=${certDir}"]
ready: {log: specimen ready}
webhook: {path: /mutate, operations: [CREATE, UPDATE]}
kinds: [Pod,Deployment]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/inject: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - container.env[name=SPECIMEN_*]
  - pod.spec.initContainers[name=specimen-*]
