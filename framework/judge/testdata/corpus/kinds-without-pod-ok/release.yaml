library: v0.22.17
servers:
  - {k8s: "1.23", gates: all}
  - {k8s: "1.37", gates: all}
results:
  - of: {k8s: "1.23"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.37"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.23", kind: HorizontalPodAutoscaler}
    answer: pass
    checks: future.list-items future.spec future.status preserve.hpa-behavior preserve.hpa-container-metrics
      preserve.hpa-metrics preserve.hpa-scale-to-zero preserve.metadata preserve.plain preserve.status
      preserve.status-hpa-container-metrics
  - of: {k8s: "1.23", kind: Ingress}
    answer: pass
    checks: future.list-items future.spec future.status preserve.ingress-class preserve.ingress-default-backend
      preserve.ingress-default-resource preserve.ingress-paths preserve.ingress-resource-backend
      preserve.ingress-tls preserve.metadata preserve.plain preserve.status preserve.status-ingress-ports
  - of: {k8s: "1.23", kind: Node}
    answer: pass
    checks: future.list-items future.spec future.status preserve.metadata preserve.node-provider preserve.node-taints
      preserve.node-unschedulable preserve.plain preserve.status
  - of: {k8s: "1.23", kind: PersistentVolumeClaim}
    answer: not-applicable server-lacks-field
    checks: future.list-items preserve.pvc-attributes-class preserve.pvc-data-source-namespace
      preserve.status-pvc-attributes-class preserve.status-pvc-expansion preserve.status-pvc-health
  - of: {k8s: "1.23", kind: PodDisruptionBudget}
    answer: not-applicable server-lacks-field
    checks: future.list-items preserve.pdb-unhealthy-eviction
  - of: {k8s: "1.37", kind: HorizontalPodAutoscaler}
    answer: pass
    checks: future.list-items future.spec future.status preserve.hpa-behavior preserve.hpa-container-metrics
      preserve.hpa-metrics preserve.hpa-scale-to-zero preserve.hpa-tolerance preserve.metadata preserve.plain
      preserve.status preserve.status-hpa-container-metrics preserve.status-hpa-observed-generation
  - of: {k8s: "1.37", kind: Ingress}
    answer: pass
    checks: future.list-items future.spec future.status preserve.ingress-class preserve.ingress-default-backend
      preserve.ingress-default-resource preserve.ingress-paths preserve.ingress-relaxed-service-name
      preserve.ingress-resource-backend preserve.ingress-tls preserve.metadata preserve.plain preserve.status
      preserve.status-ingress-ports
  - of: {k8s: "1.37", kind: Node}
    answer: pass
    checks: future.list-items future.spec future.status preserve.metadata preserve.node-preemption-policy
      preserve.node-provider preserve.node-taints preserve.node-unschedulable preserve.plain preserve.status
      preserve.status-node-declared-features preserve.status-node-features preserve.status-node-rootless
      preserve.status-node-runtime-handlers preserve.status-node-swap preserve.status-node-user-namespaces
  - of: {k8s: "1.37", kind: PersistentVolumeClaim}
    answer: not-applicable server-lacks-field
    checks: future.list-items preserve.status-pvc-resize-status
  - of: {k8s: "1.37", kind: PodDisruptionBudget}
    answer: not-applicable server-lacks-field
    checks: future.list-items
  - of: {k8s: "1.23", kind: PersistentVolumeClaim}
    answer: pass
    checks: future.spec future.status preserve.metadata preserve.plain preserve.pvc-data-source
      preserve.pvc-data-source-ref preserve.pvc-single-pod-access preserve.pvc-volume preserve.status
      preserve.status-pvc-allocated preserve.status-pvc-resize-status
  - of: {k8s: "1.23", kind: PodDisruptionBudget}
    answer: pass
    checks: future.spec future.status preserve.metadata preserve.pdb-budget preserve.plain preserve.status
      preserve.status-pdb-conditions
  - of: {k8s: "1.37", kind: PersistentVolumeClaim}
    answer: pass
    checks: future.spec future.status preserve.metadata preserve.plain preserve.pvc-attributes-class
      preserve.pvc-data-source preserve.pvc-data-source-namespace preserve.pvc-data-source-ref
      preserve.pvc-single-pod-access preserve.pvc-volume preserve.status preserve.status-pvc-allocated
      preserve.status-pvc-attributes-class preserve.status-pvc-expansion preserve.status-pvc-health
  - of: {k8s: "1.37", kind: PodDisruptionBudget}
    answer: pass
    checks: future.spec future.status preserve.metadata preserve.pdb-budget preserve.pdb-unhealthy-eviction
      preserve.plain preserve.status preserve.status-pdb-conditions
  - of: {k8s: "1.23", kind: HorizontalPodAutoscaler}
    answer: not-applicable server-lacks-field
    checks: preserve.hpa-tolerance preserve.status-hpa-observed-generation
  - of: {k8s: "1.23", kind: Ingress}
    answer: not-applicable server-lacks-field
    checks: preserve.ingress-relaxed-service-name
  - of: {k8s: "1.23", kind: Node}
    answer: not-applicable server-lacks-field
    checks: preserve.node-preemption-policy preserve.status-node-declared-features preserve.status-node-features
      preserve.status-node-rootless preserve.status-node-runtime-handlers preserve.status-node-swap
      preserve.status-node-user-namespaces
