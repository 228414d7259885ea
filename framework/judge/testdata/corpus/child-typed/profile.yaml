apiVersion: kubeskew/v1
name: specimen-cronjob
type: controller
vars: {binary: "", fault: child-unstructured, encoding: json}
command: ["${binary}", controller, "--fault=${fault}", "--encoding=${encoding}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [CronJob]
optIn:
  metadata:
    annotations:
      specimen.kubeskew.io/reload: "${case}"
given:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: start}}
trigger:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: "try-${attempt}"}}
children:
  - kind: Job
