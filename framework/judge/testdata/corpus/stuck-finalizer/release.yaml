library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.poststart-sleep
      preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail blocked deleted stuck-finalizer
    checks: preserve.plain
