library: v0.22.17
servers:
  - {k8s: "1.29", gates: all}
results:
  - of: {k8s: "1.29", kind: Pod, case: create}
    answer: fail lost created list-replace
    checks: preserve.native-sidecar
    paths:
      - 'spec.initContainers[name=native-sidecar].restartPolicy'
  - of: {k8s: "1.29", kind: Pod, case: opt-out-create}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: opt-out-update}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: update}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: create}
    answer: pass
    checks: preserve.plain
