library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30"}
    answer: inconclusive never-acted
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.30", kind: Deployment}
    answer: inconclusive never-acted
    checks: future.list-items future.pod-spec future.status preserve.apparmor-profile preserve.grpc-probes
      preserve.native-sidecar preserve.plain preserve.poststart-sleep preserve.prestop-sleep
