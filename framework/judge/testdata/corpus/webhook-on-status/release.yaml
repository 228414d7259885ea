library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Pod, case: update}
    answer: pass
    checks: preserve.status preserve.status-host-ips
  - of: {k8s: "1.30", kind: Pod, case: update}
    answer: fail lost existing webhook-typed-diff
    checks: preserve.status-volume-mounts
    paths:
      - 'status.containerStatuses[1].volumeMounts'
      - 'status.initContainerStatuses[0].volumeMounts'
