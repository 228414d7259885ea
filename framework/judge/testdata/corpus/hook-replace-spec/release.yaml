servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: fail lost created webhook-typed-diff
    checks: preserve.supplemental-groups-policy
    paths:
      - spec.securityContext.supplementalGroupsPolicy
