servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Deployment, case: create}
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
      preserve.pod-certificate preserve.pod-huge-pages preserve.pod-lifecycle preserve.pod-os
      preserve.pod-resources preserve.ports preserve.poststart-sleep preserve.prestop-sleep preserve.priority
      preserve.privileged preserve.probe-grace-period preserve.probes preserve.proc-mount
      preserve.projected-volume preserve.recursive-read-only preserve.resize-policy preserve.resource-claims
      preserve.resources preserve.run-as preserve.runtime-class preserve.scheduling-gates
      preserve.seccomp-profile preserve.selinux-change-policy preserve.selinux-mount-option
      preserve.selinux-options preserve.service-account preserve.sidecar-handler-hosts preserve.sidecar-hooks
      preserve.sidecar-probes preserve.sidecar-resize-policy preserve.sidecar-sleep preserve.sleep-zero
      preserve.stop-signal preserve.supplemental-groups-policy preserve.sysctl-slashes preserve.sysctls
      preserve.tolerations preserve.topology-match-label-keys preserve.topology-min-domains
      preserve.topology-node-policies preserve.topology-spread preserve.volume-mounts
      preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: pass
    checks: future.list-items future.pod-spec future.status preserve.affinity-match-label-keys
      preserve.affinity-namespace-selector preserve.claimed-volumes preserve.cluster-trust-bundle
      preserve.command preserve.config-volumes preserve.container-restart-policy
      preserve.container-restart-rules preserve.csi-volume preserve.deprecated-volumes preserve.dns
      preserve.dns-many-searches preserve.dns-relaxed-search preserve.env preserve.env-file-key
      preserve.env-host-ips preserve.env-huge-pages preserve.env-relaxed-name
      preserve.ephemeral-attributes-class preserve.ephemeral-data-source-namespace
      preserve.ephemeral-data-source-ref preserve.ephemeral-single-pod-access preserve.ephemeral-volume
      preserve.handler-hosts preserve.hardening preserve.hooks preserve.host-namespaces preserve.host-path
      preserve.host-ports preserve.host-users preserve.hostname-as-fqdn preserve.huge-pages-volume
      preserve.native-sidecar preserve.network-volumes preserve.node-affinity preserve.node-selection
      preserve.plain preserve.pod-affinity preserve.pod-certificate preserve.pod-huge-pages
      preserve.pod-lifecycle preserve.pod-os preserve.ports preserve.priority preserve.privileged
      preserve.probe-grace-period preserve.probes preserve.proc-mount preserve.projected-volume
      preserve.resize-policy preserve.resources preserve.run-as preserve.runtime-class
      preserve.scheduling-gates preserve.selinux-mount-option preserve.selinux-options preserve.service-account
      preserve.sidecar-handler-hosts preserve.sidecar-hooks preserve.sidecar-resize-policy
      preserve.sysctl-slashes preserve.sysctls preserve.tolerations preserve.topology-match-label-keys
      preserve.topology-spread preserve.volume-mounts preserve.windows-host-process preserve.windows-options
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile.localhostProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile.localhostProfile'
      - spec.template.spec.securityContext.appArmorProfile.localhostProfile
  - of: {k8s: "1.34", kind: Deployment, case: create}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.empty-dir-mode preserve.eviction-responders preserve.grpc-probe-tls
      preserve.host-network-user-namespace preserve.http-protocol preserve.pod-certificate-annotations
      preserve.resource-claims-source preserve.restart-all-containers preserve.scheduling-group
      preserve.toleration-comparisons preserve.volume-file-owners preserve.workload-ref
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: not-applicable server-lacks-field
    checks: preserve.bind-mount-options preserve.empty-dir-mode preserve.eviction-responders preserve.grpc-probe-tls
      preserve.host-network-user-namespace preserve.http-protocol preserve.pod-certificate-annotations
      preserve.resource-claims-source preserve.restart-all-containers preserve.scheduling-group
      preserve.toleration-comparisons preserve.volume-file-owners preserve.workload-ref
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.fs-group-change-policy
    paths:
      - spec.template.spec.securityContext.fsGroupChangePolicy
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.grpc-probe-service
    paths:
      - 'spec.template.spec.containers[name=grpc-service].livenessProbe.grpc.port'
      - 'spec.template.spec.containers[name=grpc-service].readinessProbe.grpc.port'
      - 'spec.template.spec.containers[name=grpc-service].startupProbe.grpc.port'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.grpc-probes
    paths:
      - 'spec.template.spec.containers[name=app].livenessProbe.grpc.port'
      - 'spec.template.spec.containers[name=app].readinessProbe.grpc.port'
      - 'spec.template.spec.containers[name=app].startupProbe.grpc.port'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: warn changed edited stale-copy
    checks: preserve.hostname-override
    paths:
      - spec.template.spec.hostnameOverride
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: warn changed edited stale-copy
    checks: preserve.image-volume
    paths:
      - 'spec.template.spec.volumes[name=kubeskew-image].image.pullPolicy'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: warn changed edited stale-copy
    checks: preserve.image-volume-subpath
    paths:
      - 'spec.template.spec.volumes[name=kubeskew-image-part].image.pullPolicy'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.pod-resources
    paths:
      - spec.template.spec.resources.limits.cpu
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep.seconds'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep.seconds'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.recursive-read-only
    paths:
      - 'spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/read-only].recursiveReadOnly'
      - 'spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/read-only].recursiveReadOnly'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.resource-claims
    paths:
      - 'spec.template.spec.containers[name=claimant].resources.claims[name=by-name].request'
      - 'spec.template.spec.initContainers[name=init-claimant].resources.claims[name=by-name].request'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.seccomp-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.seccompProfile.localhostProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.seccompProfile.localhostProfile'
      - spec.template.spec.securityContext.seccompProfile.localhostProfile
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.selinux-change-policy
    paths:
      - spec.template.spec.securityContext.seLinuxChangePolicy
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.sidecar-probes
    paths:
      - 'spec.template.spec.initContainers[name=sidecar-grpc].livenessProbe.grpc.port'
      - 'spec.template.spec.initContainers[name=sidecar-grpc].readinessProbe.grpc.port'
      - 'spec.template.spec.initContainers[name=sidecar-grpc].startupProbe.grpc.port'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.sidecar-sleep
    paths:
      - 'spec.template.spec.initContainers[name=sidecar-sleep].lifecycle.postStart.sleep.seconds'
      - 'spec.template.spec.initContainers[name=sidecar-sleep].lifecycle.preStop.sleep.seconds'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.sleep-zero
    paths:
      - 'spec.template.spec.containers[name=sleep-zero].lifecycle.preStop.sleep.seconds'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: warn changed edited stale-copy
    checks: preserve.stop-signal
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.stopSignal'
      - 'spec.template.spec.initContainers[name=sidecar-signal].lifecycle.stopSignal'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.supplemental-groups-policy
    paths:
      - spec.template.spec.securityContext.supplementalGroupsPolicy
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.topology-min-domains
    paths:
      - 'spec.template.spec.topologySpreadConstraints[topologyKey=example.com/region,whenUnsatisfiable=DoNotSchedule].minDomains'
  - of: {k8s: "1.34", kind: Deployment, case: update}
    answer: fail changed edited stale-copy
    checks: preserve.topology-node-policies
    paths:
      - 'spec.template.spec.topologySpreadConstraints[topologyKey=example.com/rack,whenUnsatisfiable=DoNotSchedule].nodeAffinityPolicy'
