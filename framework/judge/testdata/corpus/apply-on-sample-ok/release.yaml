servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Widget}
    answer: inconclusive harness
    checks: future.list-items future.spec
  - of: {k8s: "1.34", kind: Widget}
    answer: pass
    checks: future.status preserve.own.shop preserve.plain
