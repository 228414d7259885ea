library: v0.28.15
servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Deployment, case: create}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Deployment, case: opt-out-create}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Deployment, case: opt-out-update}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Pod, case: opt-out-create}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Pod, case: opt-out-update}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
  - of: {k8s: "1.34", kind: Pod, case: update}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.plain preserve.pod-resources
      preserve.prestop-sleep
