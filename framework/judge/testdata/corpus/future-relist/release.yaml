strict: true
servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: fail lost created webhook-typed-diff
    checks: future.list-items
    paths:
      - 'spec.initContainers[name=init-app].env[name=GREETING].kubeskewFutureField'
      - 'spec.initContainers[name=init-app].kubeskewFutureField'
      - 'spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: pass
    checks: future.pod-spec future.status
