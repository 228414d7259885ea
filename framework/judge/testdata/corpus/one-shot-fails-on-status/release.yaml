library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Pod}
    answer: warn blocked created strict-decode
    checks: future.status
  - of: {k8s: "1.30", kind: Pod}
    answer: pass
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep preserve.status preserve.status-allocated-resources
      preserve.status-container-resources preserve.status-host-ips preserve.status-resize
      preserve.status-resource-claims-source
  - of: {k8s: "1.30", kind: Pod}
    answer: not-applicable server-lacks-field
    checks: preserve.status-allocatable-claims preserve.status-allocatable-claims-resources
      preserve.status-container-claims preserve.status-device-health preserve.status-device-health-message
      preserve.status-extended-resource-claim preserve.status-image-volume preserve.status-observed-generation
      preserve.status-pod-resources preserve.status-resource-claims preserve.status-stop-signal
      preserve.status-user preserve.status-volume-health
  - of: {k8s: "1.30", kind: Pod}
    answer: fail blocked existing strict-decode
    checks: preserve.status-volume-mounts
    paths:
      - 'status.containerStatuses[1].volumeMounts'
