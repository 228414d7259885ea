apiVersion: kubeskew/v1
name: specimen-parts
type: operator
vars: {binary: "", fault: unstructured}
command: ["${binary}", operator, "--fault=${fault}", "--namespace=${namespace}"]
ready: {log: specimen ready}
setup: [manifests/widgets.yaml]
mainContainer: server
resource:
  apiVersion: specimen.kubeskew.io/v1
  kind: Widget
  spec:
    template:
      spec:
        nodeSelector: "${pod.spec.nodeSelector}"
        securityContext: "${pod.spec.securityContext}"
        containers:
          - name: server
            image: "${pod.spec.containers[name=app].image}"
            lifecycle: "${pod.spec.containers[name=app].lifecycle}"
            volumeMounts: "${pod.spec.containers[name=app].volumeMounts}"
        terminationGracePeriodSeconds: 300
children:
  - kind: Deployment
