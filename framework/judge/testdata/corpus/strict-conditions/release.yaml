servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Pod}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.affinity-match-label-keys
      preserve.affinity-namespace-selector preserve.apparmor-profile preserve.claimed-volumes
      preserve.cluster-trust-bundle preserve.command preserve.config-volumes preserve.container-restart-policy
      preserve.container-restart-rules preserve.csi-volume preserve.deprecated-volumes preserve.dns
      preserve.dns-many-searches preserve.dns-relaxed-search preserve.env preserve.env-file-key
      preserve.env-host-ips preserve.env-huge-pages preserve.env-relaxed-name
      preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.fs-group-change-policy preserve.grpc-probe-service preserve.grpc-probes preserve.handler-hosts
      preserve.hardening preserve.hooks preserve.host-namespaces preserve.host-path preserve.host-ports
      preserve.host-users preserve.hostname-as-fqdn preserve.hostname-override preserve.huge-pages-volume
      preserve.image-volume preserve.image-volume-subpath preserve.native-sidecar preserve.network-volumes
      preserve.node-affinity preserve.node-selection preserve.plain preserve.pod-affinity
      preserve.pod-certificate preserve.pod-deadline preserve.pod-huge-pages preserve.pod-lifecycle
      preserve.pod-metadata preserve.pod-os preserve.pod-resources preserve.ports preserve.poststart-sleep
      preserve.prestop-sleep preserve.priority preserve.privileged preserve.probe-grace-period preserve.probes
      preserve.proc-mount preserve.projected-volume preserve.recursive-read-only preserve.resize-policy
      preserve.resource-claims preserve.resources preserve.restart-policy preserve.run-as
      preserve.runtime-class preserve.scheduling-gates preserve.seccomp-profile preserve.selinux-change-policy
      preserve.selinux-mount-option preserve.selinux-options preserve.service-account
      preserve.sidecar-handler-hosts preserve.sidecar-hooks preserve.sidecar-probes
      preserve.sidecar-resize-policy preserve.sidecar-sleep preserve.sleep-zero preserve.status
      preserve.status-allocated-resources preserve.status-container-claims preserve.status-container-resources
      preserve.status-device-health preserve.status-extended-resource-claim preserve.status-host-ips
      preserve.status-observed-generation preserve.status-resize preserve.status-resource-claims
      preserve.status-stop-signal preserve.status-user preserve.status-volume-mounts preserve.stop-signal
      preserve.supplemental-groups-policy preserve.sysctl-slashes preserve.sysctls preserve.tolerations
      preserve.topology-match-label-keys preserve.topology-min-domains preserve.topology-node-policies
      preserve.topology-spread preserve.volume-mounts preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.34", kind: Pod}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.empty-dir-mode preserve.eviction-responders preserve.grpc-probe-tls
      preserve.host-network-user-namespace preserve.http-protocol preserve.pod-certificate-annotations
      preserve.resource-claims-source preserve.restart-all-containers preserve.scheduling-group
      preserve.status-allocatable-claims preserve.status-allocatable-claims-resources
      preserve.status-device-health-message preserve.status-image-volume preserve.status-pod-resources
      preserve.status-resource-claims-source preserve.status-volume-health preserve.toleration-comparisons
      preserve.volume-file-owners preserve.workload-ref
