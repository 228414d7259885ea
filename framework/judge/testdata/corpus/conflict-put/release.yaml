library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail rejected conflict typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail rejected conflict typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail rejected conflict typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
