because: A webhook's rules decide for the future checks as they do for the rest. This
  release recorded that no rule names the kind.
results:
- answer: not-applicable not-selected
  checks: future.list-items future.spec future.status
  of:
    case: create
    k8s: "1.34"
    kind: HorizontalPodAutoscaler
  was: inconclusive never-acted
- answer: not-applicable not-selected
  checks: future.list-items future.spec future.status
  of:
    case: update
    k8s: "1.34"
    kind: HorizontalPodAutoscaler
  was: inconclusive never-acted
