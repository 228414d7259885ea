servers:
  - {k8s: "1.29", gates: all}
results:
  - of: {k8s: "1.29"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.29", kind: Deployment, case: create}
    answer: not-applicable not-taken
    checks: future.list-items future.pod-spec preserve.apparmor-profile preserve.bind-mount-options
      preserve.claimed-volumes preserve.cluster-trust-bundle preserve.command preserve.config-volumes
      preserve.container-restart-policy preserve.container-restart-rules preserve.csi-volume
      preserve.deprecated-volumes preserve.dns preserve.dns-many-searches preserve.dns-relaxed-search
      preserve.empty-dir-mode preserve.env preserve.env-file-key preserve.env-host-ips preserve.env-huge-pages
      preserve.env-relaxed-name preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.eviction-responders preserve.fs-group-change-policy preserve.grpc-probe-service
      preserve.grpc-probe-tls preserve.grpc-probes preserve.handler-hosts preserve.hardening preserve.hooks
      preserve.host-namespaces preserve.host-network-user-namespace preserve.host-path preserve.host-ports
      preserve.host-users preserve.hostname-as-fqdn preserve.hostname-override preserve.http-protocol
      preserve.huge-pages-volume preserve.image-volume preserve.image-volume-subpath preserve.native-sidecar
      preserve.network-volumes preserve.node-selection preserve.pod-certificate
      preserve.pod-certificate-annotations preserve.pod-huge-pages preserve.pod-lifecycle preserve.pod-os
      preserve.pod-resources preserve.ports preserve.poststart-sleep preserve.prestop-sleep preserve.priority
      preserve.privileged preserve.probe-grace-period preserve.probes preserve.proc-mount
      preserve.projected-volume preserve.recursive-read-only preserve.resize-policy preserve.resource-claims
      preserve.resource-claims-source preserve.resources preserve.restart-all-containers preserve.run-as
      preserve.runtime-class preserve.scheduling-gates preserve.scheduling-group preserve.seccomp-profile
      preserve.selinux-change-policy preserve.selinux-mount-option preserve.selinux-options
      preserve.service-account preserve.sidecar-handler-hosts preserve.sidecar-hooks preserve.sidecar-probes
      preserve.sidecar-resize-policy preserve.sidecar-sleep preserve.sleep-zero preserve.stop-signal
      preserve.supplemental-groups-policy preserve.sysctl-slashes preserve.sysctls
      preserve.topology-match-label-keys preserve.topology-min-domains preserve.topology-node-policies
      preserve.topology-spread preserve.volume-file-owners preserve.volume-mounts preserve.windows-host-process
      preserve.windows-options preserve.workload-ref
  - of: {k8s: "1.29", kind: Deployment, case: create}
    answer: pass
    checks: future.status preserve.affinity-match-label-keys preserve.affinity-namespace-selector
      preserve.node-affinity preserve.plain preserve.pod-affinity preserve.tolerations
  - of: {k8s: "1.29", kind: Deployment, case: create}
    answer: not-applicable server-lacks-field
    checks: preserve.toleration-comparisons
