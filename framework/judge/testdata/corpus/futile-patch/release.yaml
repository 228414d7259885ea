library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up
  - of: {k8s: "1.30"}
    answer: fail looping created write-loop
    checks: behaviour.write-loop
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
