servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Deployment}
    answer: pass
    checks: preserve.plain preserve.prestop-sleep
