library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: fail dropped created unknown
    checks: preserve.plain
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: fail dropped bystander unknown
    checks: preserve.plain
