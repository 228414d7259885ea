servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34"}
    answer: warn removed created removed-api
    checks: behaviour.removed-api
    paths:
      - policy/v1beta1/podsecuritypolicies
  - of: {k8s: "1.34", kind: Deployment}
    answer: pass
    checks: preserve.plain
