library: v0.34.1
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: ClusterRoute}
    answer: inconclusive not-stored
    checks: preserve.own.everywhere preserve.plain
  - of: {k8s: "1.30", kind: Route}
    answer: inconclusive not-stored
    checks: preserve.own.parents preserve.own.parents_status preserve.own.timeouts preserve.plain
