library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail changed edited stale-copy
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile.localhostProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile.localhostProfile'
      - spec.template.spec.securityContext.appArmorProfile.localhostProfile
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail changed edited stale-copy
    checks: preserve.grpc-probes
    paths:
      - 'spec.template.spec.containers[name=app].livenessProbe.grpc.port'
      - 'spec.template.spec.containers[name=app].readinessProbe.grpc.port'
      - 'spec.template.spec.containers[name=app].startupProbe.grpc.port'
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail changed edited stale-copy
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep.seconds'
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail changed edited stale-copy
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep.seconds'
