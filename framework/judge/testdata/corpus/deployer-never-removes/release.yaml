servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail changed edited stale-copy
    checks: preserve.apparmor-profile
    paths:
      - spec.template.spec.securityContext.appArmorProfile.localhostProfile
      - spec.template.spec.securityContext.appArmorProfile.type
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain preserve.poststart-sleep
      preserve.prestop-sleep
