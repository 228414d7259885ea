library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", variant: patching, kind: Deployment}
    answer: pass
    checks: preserve.apparmor-profile preserve.prestop-sleep
  - of: {k8s: "1.30", variant: putting, kind: Deployment}
    answer: fail lost created typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", variant: putting, kind: Deployment}
    answer: not-applicable excluded
    checks: preserve.prestop-sleep
