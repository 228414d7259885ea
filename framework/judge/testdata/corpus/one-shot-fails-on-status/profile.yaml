apiVersion: kubeskew/v1
name: specimen-lister-once
type: controller
vars: {binary: "", fault: warn}
kinds: [Pod]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/agent: "true"}
trigger:
  - exec: ["${binary}", lister, "--fault=${fault}", "--namespace=${namespace}", "--only=${case}"]
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
