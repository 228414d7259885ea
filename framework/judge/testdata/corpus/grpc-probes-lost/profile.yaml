apiVersion: kubeskew/v1
name: specimen-controller
type: controller
vars: {binary: "", fault: patch, encoding: json}
command: ["${binary}", controller, "--fault=${fault}", "--encoding=${encoding}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [Deployment]
optIn:
  metadata:
    annotations:
      specimen.kubeskew.io/reload: "${case}"
given:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: start}}
trigger:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: "try-${attempt}"}}
owns:
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - pod.spec.containers[name=specimen-*]
  - pod.spec.initContainers[name=specimen-*]
