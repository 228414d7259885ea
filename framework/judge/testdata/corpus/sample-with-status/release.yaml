library: v0.34.1
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Route}
    answer: pass
    checks: preserve.own.parents
  - of: {k8s: "1.30", kind: Route}
    answer: fail lost existing status-put
    checks: preserve.own.parents_status
    paths:
      - status.addresses
