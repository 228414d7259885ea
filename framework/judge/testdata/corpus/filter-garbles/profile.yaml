apiVersion: kubeskew/v1
name: specimen-filter
type: filter
vars: {binary: "", fault: unstructured}
command: ["${binary}", filter, "--fault=${fault}", "--server-version=${k8s}"]
kinds: [Deployment,StatefulSet]
optOut:
  metadata:
    labels: {specimen.kubeskew.io/skip: "true"}
owns:
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - pod.spec.containers[name=specimen-*]
  - pod.spec.initContainers[name=specimen-*]
