library: v0.36.0
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.affinity-match-label-keys preserve.affinity-namespace-selector preserve.apparmor-profile
      preserve.claimed-volumes preserve.cluster-trust-bundle preserve.command preserve.config-volumes
      preserve.csi-volume preserve.deprecated-volumes preserve.dns preserve.dns-many-searches preserve.env
      preserve.env-host-ips preserve.env-huge-pages preserve.env-relaxed-name
      preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.fs-group-change-policy preserve.grpc-probe-service preserve.grpc-probes preserve.handler-hosts
      preserve.hardening preserve.hooks preserve.host-namespaces preserve.host-path preserve.host-ports
      preserve.host-users preserve.hostname-as-fqdn preserve.huge-pages-volume preserve.metadata
      preserve.min-ready-seconds preserve.native-sidecar preserve.network-volumes preserve.node-affinity
      preserve.node-selection preserve.paused preserve.plain preserve.pod-affinity preserve.pod-lifecycle
      preserve.pod-metadata preserve.pod-os preserve.ports preserve.poststart-sleep preserve.prestop-sleep
      preserve.priority preserve.privileged preserve.probe-grace-period preserve.probes preserve.proc-mount
      preserve.projected-volume preserve.recreate preserve.recursive-read-only preserve.replicas
      preserve.replicas-zero preserve.resize-policy preserve.resource-claims-source preserve.resources
      preserve.revision-history preserve.rolling-update preserve.run-as preserve.runtime-class
      preserve.scheduling-gates preserve.seccomp-profile preserve.selector preserve.selinux-options
      preserve.service-account preserve.sidecar-handler-hosts preserve.sidecar-hooks preserve.sidecar-probes
      preserve.sidecar-sleep preserve.sysctl-slashes preserve.sysctls preserve.tolerations
      preserve.topology-match-label-keys preserve.topology-min-domains preserve.topology-node-policies
      preserve.topology-spread preserve.volume-mounts preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.30", kind: Deployment}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.container-restart-policy preserve.container-restart-rules
      preserve.dns-relaxed-search preserve.empty-dir-mode preserve.env-file-key preserve.eviction-responders
      preserve.grpc-probe-tls preserve.host-network-user-namespace preserve.hostname-override
      preserve.http-protocol preserve.image-volume preserve.image-volume-subpath preserve.pod-certificate
      preserve.pod-certificate-annotations preserve.pod-huge-pages preserve.pod-resources
      preserve.resource-claims preserve.restart-all-containers preserve.scheduling-group
      preserve.selinux-change-policy preserve.selinux-mount-option preserve.sidecar-resize-policy
      preserve.sleep-zero preserve.stop-signal preserve.supplemental-groups-policy
      preserve.toleration-comparisons preserve.volume-file-owners preserve.workload-ref
