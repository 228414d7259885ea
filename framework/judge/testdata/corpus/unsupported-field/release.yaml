library: v0.32.4
servers:
  - {k8s: "1.33", gates: all}
results:
  - of: {k8s: "1.33", kind: StatefulSet}
    answer: not-applicable excluded
    checks: preserve.host-users
  - of: {k8s: "1.33", kind: StatefulSet}
    answer: pass
    checks: preserve.plain preserve.proc-mount
