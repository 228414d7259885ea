servers:
  - {k8s: "1.29", gates: all}
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.29", kind: Deployment}
    answer: fail rejected created setup-refused
    checks: preserve.plain
  - of: {k8s: "1.34", kind: Deployment}
    answer: pass
    checks: preserve.plain
