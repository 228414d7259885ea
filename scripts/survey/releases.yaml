# The releases that make survey runs, each with a built-in profile.
#   module, package  say what to build from the Go module proxy, and go with which toolchain
#   source           gives the profile the module's folder as src
#   conda            is the conda-forge package; with neither this nor module, the profile pins the tool
#   findings         are all the checks that do not pass, as globs, by outcome, mechanism or reason, and variant
#   passes, says     are checks that must pass, and words that the report must have
- profile: reloader
  version: v1.4.22
  runs:
    - k8s: 1.23-1.34
      verdict: pass
      findings:
        warn typed-put: &old [future.pod-spec, future.list-items, resource-claims-source]
        warn copy-to-child: *old
      summary: It patches, but makes Jobs from typed copies. So those lose `resourceClaims[*].source`, a gated field that its library no longer has
    - k8s: 1.35-1.37
      verdict: pass
      findings:
        warn typed-put: &new [future.pod-spec, future.list-items, scheduling-group, bind-mount-options, empty-dir-mode, eviction-responders,
          grpc-probe-tls, http-protocol, job-*-scheduling, volume-file-owners]
        warn copy-to-child: *new
      summary: The Jobs that it makes lose the gated fields that 1.36 and 1.37 added. Every status, and every other kind, stays whole

- profile: reloader-rollouts
  version: v1.4.22
  runs:
    - {k8s: "1.30,1.34", verdict: pass, passes: [rollout.completes], summary: "Each restart rolls out, and the Pods have the sleep hook and the gRPC probes"}

- profile: kubectl
  version: v1.34.3
  conda: kubernetes-client
  runs:
    - {k8s: 1.34-1.37, verdict: pass, summary: "`set image` and `rollout restart` lose nothing"}

- profile: kustomize
  version: v5.8.1
  conda: kustomize
  runs:
    - {k8s: "1.34", verdict: pass, summary: An image and a label transform lose nothing}

- profile: helm
  version: v3.9.0
  conda: kubernetes-helm
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail patch-schema: ["*-sleep", sleep-zero, apparmor-profile, job-fail-index, job-pod-failure-policy, job-success-policy, pod-resources,
          resource-claims, scheduling-gates, statefulset-ordinals, topology-match-label-keys]
        warn patch-schema: [container-restart-rules, env-file-key, image-volume*]
      says: [unable to find api field in struct LifecycleHandler]
      passes: [plain, grpc-probes, native-sidecar]
      summary: "`patch-schema`: an upgrade fails once a value changes inside a field that it does not know, such as a sleep hook"

- profile: helm
  version: v4.2.0
  conda: kubernetes-helm
  runs:
    - {k8s: "1.34,1.37", verdict: pass, passes: [prestop-sleep], summary: Every install and upgrade stores its manifest}

- profile: prometheus-operator
  version: v0.73.2
  module: github.com/prometheus-operator/prometheus-operator
  package: cmd/operator
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail crd-schema: [apparmor-profile, resource-claims, recursive-read-only, selinux-change-policy, supplemental-groups-policy, ephemeral-volume]
        fail two-handlers: [grpc-probes]
        warn crd-schema: [container-restart-rules, env-file-key, image-volume*, pod-certificate, selinux-mount-option, stop-signal]
        warn copy-to-child: [future.list-items]
      summary: "`crd-schema`: its CRD prunes `appArmorProfile`, `claims[*].request`, three later fields, and the labels of an ephemeral volume. `two-handlers`: a gRPC probe on its own container is merged with its HTTP probe"

- profile: prometheus-operator
  version: v0.95.2
  module: github.com/prometheus-operator/prometheus-operator
  package: cmd/operator
  go: go1.26.10
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail crd-schema: [ephemeral-volume]
        warn copy-to-child: [future.list-items]
      passes: [apparmor-profile, recursive-read-only]
      summary: It keeps every new field. Its CRD still prunes the labels and annotations of an ephemeral volume

- profile: flagger
  version: v1.41.0
  module: github.com/fluxcd/flagger
  package: cmd/flagger
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail crd-schema in generated: [service-traffic-distribution, service-prefer-same-*]
        warn copy-to-child in deployment: [future.pod-spec, future.list-items, container-restart-rules, env-file-key, hostname-override, pod-certificate, stop-signal]
        # Its refused pack is split, and alone the check of IP families is a headless Service too.
        fail unknown in generated: [service-headless, service-ip-families]
        warn typed-put in generated: &service [future.spec, future.list-items]
      passes: [rollout.completes]
      summary: A Canary cannot take `trafficDistribution`. See [below](#flagger) for the rest

- profile: flagger
  version: v1.44.0
  module: github.com/fluxcd/flagger
  package: cmd/flagger
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        warn copy-to-child in deployment: [future.pod-spec, future.list-items]
        fail unknown in generated: [service-headless]
        warn typed-put in generated: *service
      passes: [service-traffic-distribution, rollout.completes]
      summary: "`trafficDistribution` passes. The rest is as in v1.41.0"

- profile: lws
  version: v0.10.0
  module: sigs.k8s.io/lws
  package: cmd
  source: true
  runs:
    - k8s: "1.25,1.34"
      verdict: fail
      findings:
        fail setup-refused: [plain, behaviour.stays-up]
        inconclusive never-acted: ["*"] # the rest, on 1.25
        warn copy-to-child: [future.pod-spec, future.list-items]
      passes: [prestop-sleep, apparmor-profile, pod-resources, rollout.completes]
      says: ["estimated rule cost exceeds budget"]
      summary: "`setup-refused`: 1.25 refuses one of its CRDs. On 1.34 its leaders, its workers and its webhook for Pods keep every field"

- profile: argo-rollouts
  version: v1.8.3
  module: github.com/argoproj/argo-rollouts
  package: cmd/rollouts-controller
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail crd-schema: [apparmor-profile, pod-huge-pages, pod-resources, recursive-read-only, resource-claims, selinux-change-policy, supplemental-groups-policy]
        fail old-validation: [dns-relaxed-search, env-host-ips, env-relaxed-name, sidecar-resize-policy, sleep-zero]
        warn crd-schema: [container-restart-rules, env-file-key, hostname-override, selinux-mount-option, stop-signal]
        warn old-validation: [container-restart-policy]
        warn typed-put: [image-volume*, pod-certificate]
        warn copy-to-child: [future.pod-spec, future.list-items]
      passes: [rollout.completes]
      summary: "`crd-schema`: its CRD prunes `appArmorProfile`, pod-level `resources` and more. `old-validation`: it calls `sleep.seconds: 0` and four other values invalid"

- profile: argo-rollouts
  version: v1.11.0
  module: github.com/argoproj/argo-rollouts
  package: cmd/rollouts-controller
  go: go1.26.10
  source: true
  runs:
    - k8s: "1.34"
      verdict: fail
      findings:
        fail old-validation: [dns-relaxed-search, env-relaxed-name, sidecar-resize-policy, sleep-zero]
        warn old-validation: [container-restart-policy, container-restart-rules]
        warn copy-to-child: [future.pod-spec, future.list-items]
      passes: [rollout.completes, apparmor-profile, pod-resources]
      summary: "It keeps every field that v1.8.3 loses. `old-validation`: it still calls `sleep.seconds: 0` and three other values invalid"

- profile: vault-injector
  version: v1.7.6
  module: github.com/hashicorp/vault-k8s
  runs:
    - k8s: "1.34"
      verdict: pass
      findings:
        warn list-replace in init-first: [future.list-items]
      summary: "`future` warns with `agent-init-first`, which rebuilds the init containers from its structs, and not without"

- profile: kruise-rollouts
  version: v0.3.0
  module: github.com/openkruise/rollouts
  runs:
    - k8s: "1.30"
      verdict: fail
      findings:
        fail webhook-typed-diff: [apparmor-profile, ephemeral-attributes-class, ephemeral-data-source-namespace, grpc-probe*, native-sidecar, pod-os,
          "*-sleep", scheduling-gates, sidecar-*, topology-match-label-keys, topology-min-domains, topology-node-policies, rollout.completes]
        warn webhook-typed-diff: [affinity-match-label-keys, cluster-trust-bundle, host-users, proc-mount, recursive-read-only, resize-policy, resource-claims-source,
          future.pod-spec, future.list-items]
      summary: "`webhook-typed-diff`: its webhook strips sleep hooks and grpc probes, so the user's own update is refused"

- profile: kruise-rollouts
  version: v0.6.2
  module: github.com/openkruise/rollouts
  runs:
    - k8s: "1.30"
      verdict: fail
      findings:
        fail copy-to-child: [apparmor-profile, ephemeral-attributes-class, native-sidecar, "*-sleep", sidecar-*, rollout.completes]
        warn copy-to-child: [future.pod-spec, future.list-items, affinity-match-label-keys, cluster-trust-bundle, recursive-read-only, resize-policy]
      passes: [grpc-probes]
      summary: "`copy-to-child`: the Deployment stays intact, but its canary is refused for a sleep hook, and loses a sidecar's `restartPolicy`"

- profile: onepassword-operator
  version: v1.5.0
  module: github.com/1Password/onepassword-operator
  package: cmd/manager
  runs:
    - k8s: "1.23"
      verdict: fail
      findings:
        fail typed-put: [affinity-namespace-selector, ephemeral-data-source-ref, ephemeral-volume, grpc-probe*, hostname-as-fqdn, seccomp-profile, windows-host-process]
        warn typed-put: [future.pod-spec, future.list-items, ephemeral-single-pod-access, pod-os, probe-grace-period]
      summary: "`typed-put`: its finalizer is refused for a grpc probe"

- profile: ytt-sleep-overlay
  version: v0.52.0
  runs:
    - k8s: "1.28,1.34"
      verdict: fail
      findings:
        fail new-field-old-server: [behaviour.new-field-old-server]
        inconclusive no-control: ["*"] # 1.28 refuses even the plain fixture
        fail unknown: [hooks, handler-hosts]
      passes: [grpc-probes, future.pod-spec]
      says: [may not specify more than 1 handler type]
      summary: ytt loses nothing, but [the overlay](#ytt-with-a-sleep-overlay) writes what servers refuse
