apiVersion: kubeskew/v1
name: specimen-traffic
type: controller
vars: {binary: "", fault: weight-patch}
command: ["${binary}", agent, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [Route]
setup: [/src/kubeskew/fixtures/specimens/profiles/manifests/routes.yaml]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/agent: "true"}
owns:
  - spec.rules[*].backendRefs[*].weight
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - status.conditions[type=SpecimenReady]
