library: v0.22.17
servers:
  - {k8s: "1.23", gates: all}
results:
  - of: {k8s: "1.23", kind: Deployment}
    answer: not-applicable server-lacks-field
    checks: preserve.apparmor-profile preserve.native-sidecar preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.23", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.grpc-probes
    paths:
      - 'spec.template.spec.containers[name=app].livenessProbe.grpc'
      - 'spec.template.spec.containers[name=app].readinessProbe.grpc'
      - 'spec.template.spec.containers[name=app].startupProbe.grpc'
  - of: {k8s: "1.23", kind: Deployment}
    answer: pass
    checks: preserve.plain
