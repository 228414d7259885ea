# KubeRay makes the Pods of a Ray cluster itself, from a template for the head and one for the workers.
# Needs --set binary=PATH --set src=CHECKOUT/ray-operator
apiVersion: kubeskew/v1
name: kuberay
type: operator
controllers: true
vars: {binary: "", src: ""}
command: ["${binary}", "--metrics-addr=127.0.0.1:${port.metrics}", "--health-probe-bind-address=127.0.0.1:${port.health}", --enable-leader-election=false]
setup: ["${src}/config/default"]
ready: {log: Starting workers}
resource:
  apiVersion: ray.io/v1
  kind: RayCluster
  spec:
    upgradeStrategy: {type: Recreate} # or else an update never reaches the Pods
    headGroupSpec: {template: "${pod}"}
    workerGroupSpecs: [{groupName: workers, replicas: 1, minReplicas: 1, maxReplicas: 1, template: "${pod}"}]
children: [{kind: Pod}]
owns: # it starts Ray in the first container
  - pod.spec.containers[name=app].command
  - pod.spec.containers[name=app].args
