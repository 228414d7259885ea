servers:
  - {k8s: "1.26", gates: default}
results:
  - of: {k8s: "1.26"}
    answer: fail dropped created new-field-old-server
    checks: behaviour.new-field-old-server
    paths:
      - spec.ordinals
  - of: {k8s: "1.26"}
    answer: pass
    checks: behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.26", kind: StatefulSet, case: create}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.26", kind: StatefulSet, case: update}
    answer: pass
    checks: preserve.plain
