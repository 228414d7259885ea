servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Deployment, case: create}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.34", kind: Deployment, case: create}
    answer: not-applicable owned
    checks: preserve.service-account
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: not-applicable owned
    checks: preserve.service-account
