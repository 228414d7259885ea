library: v0.32.4
servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Pod}
    answer: pass
    checks: future.status preserve.plain
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status
  - of: {k8s: "1.34", kind: Pod}
    answer: not-applicable server-lacks-field
    checks: preserve.status-allocatable-claims preserve.status-allocatable-claims-resources
      preserve.status-device-health-message preserve.status-image-volume preserve.status-pod-resources
      preserve.status-resource-claims-source preserve.status-volume-health
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-allocated-resources
    paths:
      - 'status.containerStatuses[1].allocatedResources'
      - 'status.initContainerStatuses[0].allocatedResources'
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-container-claims
    paths:
      - 'status.containerStatuses[1].resources.claims'
      - 'status.initContainerStatuses[0].resources.claims'
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-container-resources
    paths:
      - 'status.containerStatuses[1].resources'
      - 'status.initContainerStatuses[0].resources'
  - of: {k8s: "1.34", kind: Pod}
    answer: warn rejected existing unknown
    checks: preserve.status-device-health
    paths:
      - 'status.containerStatuses[1].allocatedResourcesStatus'
      - 'status.initContainerStatuses[0].allocatedResourcesStatus'
  - of: {k8s: "1.34", kind: Pod}
    answer: warn rejected existing unknown
    checks: preserve.status-extended-resource-claim
    paths:
      - status.extendedResourceClaimStatus
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-host-ips
    paths:
      - status.hostIPs
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-observed-generation
    paths:
      - 'status.conditions[type=Ready].observedGeneration'
      - status.observedGeneration
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-resize
    paths:
      - status.resize
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-resource-claims
    paths:
      - status.resourceClaimStatuses
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-stop-signal
    paths:
      - 'status.containerStatuses[1].stopSignal'
      - 'status.initContainerStatuses[0].stopSignal'
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-user
    paths:
      - 'status.containerStatuses[1].user'
      - 'status.initContainerStatuses[0].user'
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected existing unknown
    checks: preserve.status-volume-mounts
    paths:
      - 'status.containerStatuses[1].volumeMounts'
      - 'status.initContainerStatuses[0].volumeMounts'
