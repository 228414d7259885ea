library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment, case: create}
    answer: pass
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: fail lost edited copy-to-child
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: fail rejected edited copy-to-child
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: fail rejected edited copy-to-child
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
