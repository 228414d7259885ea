library: v0.28.15
servers:
  - {k8s: "1.37", gates: all}
results:
  - of: {k8s: "1.37"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.37", kind: Node}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.taints[0].kubeskewFutureField'
  - of: {k8s: "1.37", kind: Node}
    answer: warn lost created typed-put
    checks: future.spec
    paths:
      - spec.kubeskewFutureField
  - of: {k8s: "1.37", kind: Node}
    answer: warn lost created status-put
    checks: future.status
    paths:
      - status.kubeskewFutureField
  - of: {k8s: "1.37", kind: Node}
    answer: pass
    checks: preserve.metadata preserve.node-provider preserve.node-taints preserve.node-unschedulable preserve.plain
      preserve.status
  - of: {k8s: "1.37", kind: Node}
    answer: warn lost created typed-put
    checks: preserve.node-preemption-policy
    paths:
      - spec.podPreemptionPolicy
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-declared-features
    paths:
      - status.declaredFeatures
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-features
    paths:
      - status.features
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-rootless
    paths:
      - status.nodeInfo.runningInUserNamespace
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-runtime-handlers
    paths:
      - status.runtimeHandlers
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-swap
    paths:
      - status.nodeInfo.swap
  - of: {k8s: "1.37", kind: Node}
    answer: fail lost existing status-put
    checks: preserve.status-node-user-namespaces
    paths:
      - status.runtimeHandlers
      - 'status.runtimeHandlers[1].features.userNamespaces'
