library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: fail changed bystander unknown
    checks: preserve.plain
    paths:
      - 'spec.template.spec.containers[name=app].env[name=SPECIMEN_MARK]'
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: fail changed bystander unknown
    checks: preserve.plain
    paths:
      - 'spec.template.spec.containers[name=app].env[name=SPECIMEN_MARK]'
