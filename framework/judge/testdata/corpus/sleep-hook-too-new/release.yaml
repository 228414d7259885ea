library: v0.28.15
servers:
  - {k8s: "1.24", gates: all}
results:
  - of: {k8s: "1.24"}
    answer: fail rejected created new-field-old-server
    checks: behaviour.new-field-old-server
    paths:
      - 'spec.template.spec.containers[name=specimen-drain].lifecycle.preStop.sleep'
  - of: {k8s: "1.24"}
    answer: inconclusive never-acted
    checks: behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.24", kind: Deployment}
    answer: not-applicable server-lacks-field
    checks: preserve.apparmor-profile preserve.native-sidecar preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.24", kind: Deployment}
    answer: inconclusive no-control
    checks: preserve.grpc-probes preserve.plain
