servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.write-loop
  - of: {k8s: "1.34"}
    answer: fail crashed created strict-decode
    checks: behaviour.stays-up
