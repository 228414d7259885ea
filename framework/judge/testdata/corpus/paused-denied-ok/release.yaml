servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: inconclusive never-acted
    checks: preserve.paused
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.plain
