apiVersion: kubeskew/v1
name: specimen-agent
type: controller
vars: {binary: "", fault: patch}
command: ["${binary}", agent, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
kinds: [Node,PersistentVolumeClaim,PodDisruptionBudget,HorizontalPodAutoscaler,Ingress]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/agent: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
  - metadata.finalizers
  - status.conditions[type=SpecimenReady]
