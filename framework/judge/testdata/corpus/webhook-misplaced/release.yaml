library: v0.22.17
servers:
  - {k8s: "1.29", gates: all}
results:
  - of: {k8s: "1.29", kind: Deployment, case: create}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Deployment, case: opt-out-create}
    answer: not-applicable not-selected
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Deployment, case: opt-out-update}
    answer: not-applicable not-selected
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Deployment, case: update}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: create}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: opt-out-create}
    answer: not-applicable not-selected
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: opt-out-update}
    answer: not-applicable not-selected
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.29", kind: Pod, case: update}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
