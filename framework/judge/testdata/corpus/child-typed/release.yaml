library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: CronJob}
    answer: fail lost created copy-to-child
    checks: preserve.apparmor-profile
    paths:
      - 'spec.jobTemplate.spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.jobTemplate.spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.jobTemplate.spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: CronJob}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: CronJob}
    answer: fail rejected created copy-to-child
    checks: preserve.poststart-sleep
    paths:
      - 'spec.jobTemplate.spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: CronJob}
    answer: fail rejected created copy-to-child
    checks: preserve.prestop-sleep
    paths:
      - 'spec.jobTemplate.spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
