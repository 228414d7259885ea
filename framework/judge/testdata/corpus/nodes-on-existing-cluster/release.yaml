library: v0.28.15
servers:
  - {k8s: "1.30", gates: default}
results:
  - of: {k8s: "1.30"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.30", kind: Node}
    answer: not-applicable excluded
    checks: future.list-items future.spec future.status preserve.metadata preserve.node-provider preserve.node-taints
      preserve.node-unschedulable preserve.plain
  - of: {k8s: "1.30", kind: PodDisruptionBudget}
    answer: not-applicable server-lacks-field
    checks: future.list-items
  - of: {k8s: "1.30", kind: PodDisruptionBudget}
    answer: pass
    checks: future.spec future.status preserve.metadata preserve.pdb-budget preserve.pdb-unhealthy-eviction
      preserve.plain
  - of: {k8s: "1.30", kind: Node}
    answer: not-applicable server-lacks-field
    checks: preserve.node-preemption-policy preserve.status-node-declared-features preserve.status-node-features
      preserve.status-node-rootless preserve.status-node-swap preserve.status-node-user-namespaces
  - of: {k8s: "1.30", kind: Node}
    answer: not-applicable status-managed
    checks: preserve.status preserve.status-node-runtime-handlers
  - of: {k8s: "1.30", kind: PodDisruptionBudget}
    answer: not-applicable status-managed
    checks: preserve.status preserve.status-pdb-conditions
