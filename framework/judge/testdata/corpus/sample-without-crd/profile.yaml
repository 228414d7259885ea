apiVersion: kubeskew/v1
name: specimen-traffic
type: controller
vars: {binary: "", fault: weight-patch}
command: ["${binary}", agent, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [Route]
samples: [/src/kubeskew/fixtures/specimens/profiles/manifests/route-samples.yaml]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/agent: "true"}
owns:
  - spec.rules[*].backendRefs[*].weight
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - status.conditions[type=SpecimenReady]
