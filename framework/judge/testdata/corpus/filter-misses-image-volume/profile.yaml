apiVersion: kubeskew/v1
name: specimen-images
type: filter
vars: {binary: "", fault: all-images}
command: ["${binary}", filter, "--fault=${fault}", "--server-version=${k8s}"]
kinds: [Pod, Deployment]
optOut:
  metadata:
    labels: {specimen.kubeskew.io/skip: "true"}
owns:
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - pod.spec.containers[*].image
  - pod.spec.initContainers[*].image
  - pod.spec.volumes[*].image.reference
expect:
  - {path: "pod.spec.containers[*].image", matches: '^mirror\.example/'}
  - {path: "pod.spec.volumes[*].image.reference", matches: '^mirror\.example/', ifPresent: true}
