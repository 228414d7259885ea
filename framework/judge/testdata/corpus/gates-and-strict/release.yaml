library: v0.28.15
strict: true
servers:
  - {k8s: "1.29", gates: all}
results:
  - of: {k8s: "1.29", kind: Deployment}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.29", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
