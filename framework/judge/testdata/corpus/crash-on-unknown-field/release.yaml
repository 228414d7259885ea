library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.write-loop
  - of: {k8s: "1.30"}
    answer: fail crashed created strict-decode
    checks: behaviour.stays-up
  - of: {k8s: "1.30", kind: Deployment}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
