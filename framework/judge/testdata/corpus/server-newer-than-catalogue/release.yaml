library: v0.28.15
servers:
  - {k8s: "1.38", gates: default}
results:
  - of: {k8s: "1.38", kind: Deployment}
    answer: fail lost created typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.38", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.38", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.38", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
