library: v0.28.15
servers:
  - {k8s: "1.29", gates: all}
results:
  - of: {k8s: "1.29"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.29", kind: Deployment}
    answer: not-applicable server-lacks-field
    checks: preserve.apparmor-profile
  - of: {k8s: "1.29", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain preserve.poststart-sleep
      preserve.prestop-sleep
