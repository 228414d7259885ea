servers:
  - {k8s: "1.26", gates: all}
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.26", kind: ReplicaSet, case: create}
    answer: fail rejected created setup-refused
    checks: preserve.plain
  - of: {k8s: "1.26", kind: ReplicaSet, case: update}
    answer: fail rejected created setup-refused
    checks: preserve.plain
  - of: {k8s: "1.34", kind: ReplicaSet, case: create}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.34", kind: ReplicaSet, case: update}
    answer: pass
    checks: preserve.plain
