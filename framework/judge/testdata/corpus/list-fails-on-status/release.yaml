library: v0.28.15
servers:
  - {k8s: "1.34", gates: default}
results:
  - of: {k8s: "1.34", kind: Deployment}
    answer: pass
    checks: preserve.affinity-match-label-keys preserve.affinity-namespace-selector preserve.apparmor-profile
      preserve.claimed-volumes preserve.command preserve.config-volumes preserve.csi-volume
      preserve.deprecated-volumes preserve.dns preserve.dns-many-searches preserve.dns-relaxed-search
      preserve.env preserve.env-host-ips preserve.env-huge-pages preserve.env-relaxed-name
      preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.fs-group-change-policy preserve.grpc-probe-service preserve.grpc-probes preserve.handler-hosts
      preserve.hardening preserve.hooks preserve.host-namespaces preserve.host-path preserve.host-ports
      preserve.host-users preserve.hostname-as-fqdn preserve.huge-pages-volume preserve.metadata
      preserve.min-ready-seconds preserve.native-sidecar preserve.network-volumes preserve.node-affinity
      preserve.node-selection preserve.paused preserve.plain preserve.pod-affinity preserve.pod-huge-pages
      preserve.pod-lifecycle preserve.pod-metadata preserve.pod-os preserve.pod-resources preserve.ports
      preserve.poststart-sleep preserve.prestop-sleep preserve.priority preserve.privileged
      preserve.probe-grace-period preserve.probes preserve.proc-mount preserve.projected-volume
      preserve.recreate preserve.recursive-read-only preserve.replicas preserve.replicas-zero
      preserve.resize-policy preserve.resource-claims preserve.resources preserve.revision-history
      preserve.rolling-update preserve.run-as preserve.runtime-class preserve.scheduling-gates
      preserve.seccomp-profile preserve.selector preserve.selinux-change-policy preserve.selinux-options
      preserve.service-account preserve.sidecar-handler-hosts preserve.sidecar-hooks preserve.sidecar-probes
      preserve.sidecar-resize-policy preserve.sidecar-sleep preserve.sleep-zero preserve.status
      preserve.supplemental-groups-policy preserve.sysctl-slashes preserve.sysctls preserve.tolerations
      preserve.topology-match-label-keys preserve.topology-min-domains preserve.topology-node-policies
      preserve.topology-spread preserve.volume-mounts preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.34", kind: Pod}
    answer: pass
    checks: preserve.affinity-match-label-keys preserve.affinity-namespace-selector preserve.apparmor-profile
      preserve.claimed-volumes preserve.command preserve.config-volumes preserve.csi-volume
      preserve.deprecated-volumes preserve.dns preserve.dns-many-searches preserve.dns-relaxed-search
      preserve.env preserve.env-host-ips preserve.env-huge-pages preserve.env-relaxed-name
      preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.fs-group-change-policy preserve.grpc-probe-service preserve.grpc-probes preserve.handler-hosts
      preserve.hardening preserve.hooks preserve.host-namespaces preserve.host-path preserve.host-ports
      preserve.host-users preserve.hostname-as-fqdn preserve.huge-pages-volume preserve.native-sidecar
      preserve.network-volumes preserve.node-affinity preserve.node-selection preserve.plain
      preserve.pod-affinity preserve.pod-deadline preserve.pod-huge-pages preserve.pod-lifecycle
      preserve.pod-metadata preserve.pod-os preserve.pod-resources preserve.ports preserve.poststart-sleep
      preserve.prestop-sleep preserve.priority preserve.privileged preserve.probe-grace-period preserve.probes
      preserve.proc-mount preserve.projected-volume preserve.recursive-read-only preserve.resize-policy
      preserve.resource-claims preserve.resources preserve.restart-policy preserve.run-as
      preserve.runtime-class preserve.scheduling-gates preserve.seccomp-profile preserve.selinux-change-policy
      preserve.selinux-options preserve.service-account preserve.sidecar-handler-hosts preserve.sidecar-hooks
      preserve.sidecar-probes preserve.sidecar-resize-policy preserve.sidecar-sleep preserve.sleep-zero
      preserve.status preserve.status-allocated-resources preserve.status-container-claims
      preserve.status-container-resources preserve.status-host-ips preserve.status-observed-generation
      preserve.status-resize preserve.status-resource-claims preserve.status-stop-signal preserve.status-user
      preserve.status-volume-mounts preserve.supplemental-groups-policy preserve.sysctl-slashes
      preserve.sysctls preserve.tolerations preserve.topology-match-label-keys preserve.topology-min-domains
      preserve.topology-node-policies preserve.topology-spread preserve.volume-mounts
      preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.34", kind: Deployment}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.cluster-trust-bundle preserve.container-restart-policy
      preserve.container-restart-rules preserve.empty-dir-mode preserve.env-file-key
      preserve.eviction-responders preserve.grpc-probe-tls preserve.host-network-user-namespace
      preserve.hostname-override preserve.http-protocol preserve.image-volume preserve.image-volume-subpath
      preserve.pod-certificate preserve.pod-certificate-annotations preserve.resource-claims-source
      preserve.restart-all-containers preserve.scheduling-group preserve.selinux-mount-option
      preserve.status-terminating-replicas preserve.stop-signal preserve.toleration-comparisons
      preserve.volume-file-owners preserve.workload-ref
  - of: {k8s: "1.34", kind: Pod}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.cluster-trust-bundle preserve.container-restart-policy
      preserve.container-restart-rules preserve.empty-dir-mode preserve.env-file-key
      preserve.eviction-responders preserve.grpc-probe-tls preserve.host-network-user-namespace
      preserve.hostname-override preserve.http-protocol preserve.image-volume preserve.image-volume-subpath
      preserve.pod-certificate preserve.pod-certificate-annotations preserve.resource-claims-source
      preserve.restart-all-containers preserve.scheduling-group preserve.selinux-mount-option
      preserve.status-allocatable-claims preserve.status-allocatable-claims-resources
      preserve.status-device-health preserve.status-device-health-message
      preserve.status-extended-resource-claim preserve.status-image-volume preserve.status-pod-resources
      preserve.status-resource-claims-source preserve.status-volume-health preserve.stop-signal
      preserve.toleration-comparisons preserve.volume-file-owners preserve.workload-ref
