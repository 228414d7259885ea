library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment, case: create}
    answer: pass
    checks: preserve.grpc-probes preserve.plain preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: pass
    checks: preserve.grpc-probes preserve.plain preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: create}
    answer: pass
    checks: preserve.grpc-probes preserve.plain preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: update}
    answer: pass
    checks: preserve.grpc-probes preserve.plain preserve.prestop-sleep
