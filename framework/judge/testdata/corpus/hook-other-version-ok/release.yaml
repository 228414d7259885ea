servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: inconclusive never-acted
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: create}
    answer: inconclusive never-acted
    checks: future.list-items future.spec future.status
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: update}
    answer: inconclusive never-acted
    checks: future.list-items future.spec future.status
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: create}
    answer: not-applicable not-selected
    checks: preserve.hpa-behavior preserve.hpa-container-metrics preserve.hpa-metrics preserve.hpa-scale-to-zero
      preserve.hpa-tolerance preserve.metadata preserve.plain
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: update}
    answer: not-applicable not-selected
    checks: preserve.hpa-behavior preserve.hpa-container-metrics preserve.hpa-metrics preserve.hpa-scale-to-zero
      preserve.hpa-tolerance preserve.metadata preserve.plain
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: update}
    answer: not-applicable left-alone
    checks: preserve.status preserve.status-hpa-container-metrics
  - of: {k8s: "1.34", kind: HorizontalPodAutoscaler, case: update}
    answer: not-applicable server-lacks-field
    checks: preserve.status-hpa-observed-generation
