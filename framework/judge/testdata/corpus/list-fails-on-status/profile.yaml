apiVersion: kubeskew/v1
name: specimen-lister
type: controller
vars: {binary: "", fault: warn}
command: ["${binary}", lister, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [Pod, Deployment]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/agent: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
