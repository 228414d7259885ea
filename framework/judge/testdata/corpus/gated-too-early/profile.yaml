apiVersion: kubeskew/v1
name: gated-too-early
type: operator
vars: {from: "29"}
command: [python3, tool.py, "${from}"]
ready: {log: ^ready}
setup: [crd.yaml]
resource: {apiVersion: example.com/v1, kind: Widget, spec: {tolerations: "${pod.spec.tolerations}", affinity: "${pod.spec.affinity}"}}
operations: [CREATE]
children: [{kind: Deployment, name: "${case}"}]
