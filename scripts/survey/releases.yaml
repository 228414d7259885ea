# The releases that make survey runs, each with a built-in profile.
#   tool, loses      are for the table in the manual
#   module, package  say what to build from the Go module proxy, and go with which toolchain
#   source           gives the profile the module's folder as src
#   conda, npm       name a package instead. With none of the three, the profile pins the tool
#   with             lists the other packages that it needs
#   program          is the program's name, if it is not the profile's
#   flags            are more for the run. ${dir} is where the release was installed, and ${platform} is such as linux_amd64
#   findings         are all the checks that do not pass, as globs, by outcome, mechanism or reason, and variant
#   passes, says     are checks that must pass, and words that the report must have
- tool: Reloader
  profile: reloader
  version: v1.4.22
  k8s: 1.23,1.30,1.34,1.37
  verdict: pass
  findings:
    warn typed-put: &reloader [future.pod-spec, future.list-items, resource-claims-source, scheduling-group, bind-mount-options, empty-dir-mode,
      eviction-responders, grpc-probe-tls, http-protocol, job-*-scheduling, volume-file-owners]
    warn copy-to-child: *reloader
  loses: Only gated fields, in the Jobs that it makes

- tool: Reloader
  profile: reloader-rollouts
  version: v1.4.22
  k8s: 1.30,1.34
  verdict: pass
  passes: [rollout.completes]
  loses: Nothing, and each restart rolls out

- tool: kubectl
  profile: kubectl
  version: v1.34.3
  conda: kubernetes-client
  k8s: 1.34,1.37
  verdict: pass
  loses: Nothing, in `set image` and `rollout restart`

- tool: kustomize
  profile: kustomize
  version: v5.8.1
  conda: kustomize
  k8s: "1.34"
  verdict: pass
  loses: Nothing, in an image and a label transform

- tool: Helm
  profile: helm
  version: v3.9.0
  conda: kubernetes-helm
  k8s: "1.34"
  verdict: fail
  findings:
    fail patch-schema: ["*-sleep", sleep-zero, apparmor-profile, job-fail-index, job-pod-failure-policy, job-success-policy, pod-resources,
      resource-claims, scheduling-gates, statefulset-ordinals, topology-match-label-keys]
    warn patch-schema: [container-restart-rules, env-file-key, image-volume*]
  says: [unable to find api field in struct LifecycleHandler]
  passes: [plain, grpc-probes, native-sidecar]
  loses: The whole upgrade, once a value changes inside a field that it does not know, such as a sleep hook

- tool: Helm
  profile: helm
  version: v4.2.0
  conda: kubernetes-helm
  k8s: 1.34,1.37
  verdict: pass
  passes: [prestop-sleep]
  loses: Nothing

- tool: Prometheus Operator
  profile: prometheus-operator
  version: v0.73.2
  module: github.com/prometheus-operator/prometheus-operator
  package: cmd/operator
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail crd-schema: [apparmor-profile, resource-claims, recursive-read-only, selinux-change-policy, supplemental-groups-policy, ephemeral-volume]
    fail two-handlers: [grpc-probes]
    warn crd-schema: [container-restart-rules, env-file-key, image-volume*, pod-certificate, selinux-mount-option, stop-signal]
    warn copy-to-child: [future.list-items]
  loses: "`appArmorProfile`, four later fields, and the labels of an ephemeral volume. A gRPC probe on its own container gets a second handler"

- tool: Prometheus Operator
  profile: prometheus-operator
  version: v0.95.2
  module: github.com/prometheus-operator/prometheus-operator
  package: cmd/operator
  go: go1.27.3
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail crd-schema: [ephemeral-volume]
    warn copy-to-child: [future.list-items]
  passes: [apparmor-profile, recursive-read-only]
  loses: The labels and annotations of an ephemeral volume

- tool: Flagger
  profile: flagger
  version: v1.41.0
  module: github.com/fluxcd/flagger
  package: cmd/flagger
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail crd-schema in generated: [service-traffic-distribution, service-prefer-same-*]
    warn copy-to-child in deployment: [future.pod-spec, future.list-items, container-restart-rules, env-file-key, hostname-override, pod-certificate, stop-signal]
    # Its refused pack is split, and alone the check of IP families is a headless Service too.
    fail unknown in generated: [service-headless, service-ip-families]
    warn typed-put in generated: [future.spec, future.list-items, plain] # plain: a gated field that someone else put in the primary
  passes: [rollout.completes]
  loses: A Service's `trafficDistribution`, and [that it is headless](#flagger)

- tool: Flagger
  profile: flagger
  version: v1.44.0
  module: github.com/fluxcd/flagger
  package: cmd/flagger
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    warn copy-to-child in deployment: [future.pod-spec, future.list-items]
    fail unknown in generated: [service-headless]
    warn typed-put in generated: [future.spec, future.list-items]
  passes: [service-traffic-distribution, rollout.completes]
  loses: "[That a Service is headless](#flagger), unless the Canary says so too"

- tool: LeaderWorkerSet
  profile: lws
  version: v0.10.0
  module: sigs.k8s.io/lws
  package: cmd
  source: true
  k8s: 1.25,1.34
  verdict: fail
  findings:
    fail setup-refused: [plain, behaviour.stays-up]
    inconclusive never-acted: ["*"] # the rest, on 1.25
    warn copy-to-child: [future.pod-spec, future.list-items]
  passes: [prestop-sleep, apparmor-profile, pod-resources, rollout.completes]
  says: ["estimated rule cost exceeds budget"]
  loses: Nothing, but an old server refuses one of its CRDs

- tool: Argo Rollouts
  profile: argo-rollouts
  version: v1.8.3
  module: github.com/argoproj/argo-rollouts
  package: cmd/rollouts-controller
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail crd-schema: [apparmor-profile, pod-huge-pages, pod-resources, recursive-read-only, resource-claims, selinux-change-policy, supplemental-groups-policy]
    fail old-validation: [dns-relaxed-search, env-host-ips, env-relaxed-name, sidecar-resize-policy, sleep-zero]
    warn crd-schema: [container-restart-rules, env-file-key, hostname-override, selinux-mount-option, stop-signal]
    warn old-validation: [container-restart-policy]
    warn typed-put: [image-volume*, pod-certificate]
    warn copy-to-child: [future.pod-spec, future.list-items]
  passes: [rollout.completes]
  loses: "`appArmorProfile`, pod-level `resources` and more. It calls `sleep.seconds: 0` and four other values invalid"

- tool: Argo Rollouts
  profile: argo-rollouts
  version: v1.11.0
  module: github.com/argoproj/argo-rollouts
  package: cmd/rollouts-controller
  go: go1.27.3
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail old-validation: [dns-relaxed-search, env-relaxed-name, sidecar-resize-policy, sleep-zero]
    warn old-validation: [container-restart-policy, container-restart-rules]
    warn stale-copy: [image-volume*] # it calls a volume with no pullPolicy invalid, so its ReplicaSet keeps the one that was removed
    warn copy-to-child: [future.pod-spec, future.list-items]
  passes: [rollout.completes, apparmor-profile, pod-resources]
  loses: "No field, but it calls `sleep.seconds: 0` and three other values invalid, and makes no Pods for them"

- tool: Vault Agent Injector
  profile: vault-injector
  version: v1.7.6
  module: github.com/hashicorp/vault-k8s
  k8s: "1.34"
  verdict: pass
  findings:
    warn list-replace in init-first: [future.list-items]
  loses: Later fields of init containers, with `agent-init-first`

- tool: Kruise Rollouts
  profile: kruise-rollouts
  version: v0.3.0
  module: github.com/openkruise/rollouts
  k8s: "1.30"
  verdict: fail
  findings:
    fail webhook-typed-diff: [apparmor-profile, ephemeral-attributes-class, ephemeral-data-source-namespace, grpc-probe*, native-sidecar, pod-os,
      "*-sleep", scheduling-gates, sidecar-*, topology-match-label-keys, topology-min-domains, topology-node-policies, rollout.completes]
    warn webhook-typed-diff: [affinity-match-label-keys, cluster-trust-bundle, host-users, proc-mount, recursive-read-only, resize-policy, resource-claims-source,
      future.pod-spec, future.list-items]
  loses: Sleep hooks and gRPC probes, so the user's own update is refused

- tool: Kruise Rollouts
  profile: kruise-rollouts
  version: v0.6.2
  module: github.com/openkruise/rollouts
  k8s: "1.30"
  verdict: fail
  findings:
    fail copy-to-child: [apparmor-profile, ephemeral-attributes-class, native-sidecar, "*-sleep", sidecar-*, rollout.completes]
    warn copy-to-child: [future.pod-spec, future.list-items, affinity-match-label-keys, cluster-trust-bundle, recursive-read-only, resize-policy]
  passes: [grpc-probes]
  loses: In the canary, `appArmorProfile`, a sidecar's `restartPolicy`, and sleep hooks, so that it is refused

- tool: 1Password Operator
  profile: onepassword-operator
  version: v1.5.0
  module: github.com/1Password/onepassword-operator
  package: cmd/manager
  k8s: 1.23,1.30
  verdict: fail
  findings:
    fail typed-put: [affinity-namespace-selector, ephemeral-data-source-ref, ephemeral-volume, grpc-probe*, hostname-as-fqdn, seccomp-profile, windows-host-process,
      apparmor-profile, ephemeral-attributes-class, ephemeral-data-source-namespace, ephemeral-single-pod-access, native-sidecar, pod-os,
      "*-sleep", probe-grace-period, scheduling-gates, sidecar-*, topology-match-label-keys, topology-min-domains, topology-node-policies]
    warn typed-put: [future.pod-spec, future.list-items, ephemeral-single-pod-access, pod-os, probe-grace-period,
      affinity-match-label-keys, cluster-trust-bundle, host-users, proc-mount, recursive-read-only, resize-policy, resource-claims-source]
  loses: "`seccompProfile` and more, silently. Sleep hooks and gRPC probes, so its own update is refused"

- tool: ytt
  profile: ytt-sleep-overlay
  version: v0.52.0
  k8s: 1.25,1.34
  verdict: fail
  findings:
    fail new-field-old-server: [behaviour.new-field-old-server]
    inconclusive no-control: ["*"] # 1.25 refuses even the plain fixture
    fail two-handlers: [hooks, handler-hosts]
  passes: [grpc-probes, future.pod-spec]
  says: [may not specify more than 1 handler type]
  loses: Nothing, but [our example overlay](#ytt-with-a-sleep-overlay) writes what servers refuse

- tool: yq
  profile: yq
  version: v4.53.2
  conda: go-yq
  k8s: "1.34"
  verdict: pass
  loses: Nothing, in an image and a label edit

- tool: cdk8s
  profile: cdk8s
  version: v2.70.106
  npm: cdk8s
  with: [constructs]
  k8s: "1.34"
  verdict: pass
  loses: Nothing, in a manifest that it includes and labels

- tool: Ansible
  profile: ansible
  version: v13.4.0
  conda: ansible
  with: [python-kubernetes=35.0.0]
  program: ansible-playbook
  k8s: "1.34"
  verdict: fail
  findings:
    fail stale-copy: ["*"] # each new field that a manifest can lose
    warn stale-copy: ["*"]
  passes: [plain]
  loses: No field, but one that is removed from the manifest stays on the server

- tool: OpenTofu
  profile: opentofu
  version: v1.11.5
  conda: opentofu
  with: [terraform-provider-kubernetes=3.1.0]
  program: tofu
  flags: ["--set=provider=${dir}/plugins/registry.terraform.io/hashicorp/kubernetes/3.1.0/${platform}", --timeout=2m]
  k8s: "1.34"
  verdict: fail
  findings:
    fail unknown: [grpc-probes]
  loses: No field, but [a probe cannot be removed](#opentofu)

- tool: Kyverno CLI
  profile: kyverno-cli
  version: v1.17.1
  conda: kyverno-cli
  program: kyverno
  k8s: "1.34"
  verdict: pass
  findings:
    warn strict-decode in mutating-policy: [future.pod-spec, future.list-items]
    warn unknown in mutating-policy: [container-restart-rules, env-file-key, hostname-override, pod-certificate, stop-signal]
  loses: Nothing, but a MutatingPolicy fails on gated fields that came after 1.32

- tool: Tilt
  profile: tilt
  version: v0.36.3
  conda: tilt
  k8s: 1.34,1.37
  verdict: fail
  findings:
    fail typed-put: [pod-certificate-annotations]
    warn typed-put: [bind-mount-options, empty-dir-mode, eviction-responders, grpc-probe-tls, http-protocol, scheduling-group, volume-file-owners]
  loses: "Fields that came after 1.34, silently, such as `podCertificate.userAnnotations`"

- tool: KubeRay
  profile: kuberay
  version: v1.8.0
  module: github.com/ray-project/kuberay/ray-operator
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail unknown: [ports]
    warn copy-to-child: [future.pod-spec, future.list-items]
  passes: [rollout.completes, scheduling-gates]
  loses: The `protocol` of the head's ports, so its Service is refused if two ports share a number

- tool: MetalLB
  profile: metallb
  version: v0.16.2
  module: go.universe.tf/metallb
  package: controller
  source: true
  k8s: "1.34"
  verdict: pass
  findings:
    warn status-put: [future.status]
  loses: Nothing

- tool: Vertical Pod Autoscaler
  profile: vpa
  version: v1.8.1
  module: k8s.io/autoscaler/vertical-pod-autoscaler
  package: pkg/admission-controller
  source: true
  k8s: "1.34"
  verdict: fail
  findings:
    fail map-replace: [resource-claims]
  loses: "`resources.claims`, silently, in a container that has no requests or limits"

- tool: Azure Workload Identity
  profile: azure-workload-identity
  version: v1.6.3
  module: github.com/Azure/azure-workload-identity
  package: cmd/webhook
  go: go1.27.3
  source: true
  k8s: "1.34"
  verdict: pass
  passes: [future.pod-spec, future.list-items]
  loses: Nothing

- tool: Kueue
  profile: kueue
  version: v0.17.8
  module: sigs.k8s.io/kueue
  package: cmd/kueue
  source: true
  k8s: "1.34"
  verdict: pass
  loses: Nothing, in the Jobs that it starts

- tool: JobSet
  profile: jobset
  version: v0.13.0
  module: sigs.k8s.io/jobset
  go: go1.27.3
  source: true
  k8s: "1.34"
  verdict: pass
  findings:
    warn copy-to-child: [future.pod-spec, future.list-items]
  passes: [rollout.completes]
  loses: Nothing

- tool: EKS Pod Identity Webhook
  profile: eks-pod-identity-webhook
  version: v0.6.19
  module: github.com/aws/amazon-eks-pod-identity-webhook
  go: go1.27.3
  source: true
  k8s: "1.34"
  verdict: pass
  findings:
    warn list-replace: [future.list-items]
  loses: Nothing yet, but it rebuilds the list of containers from its structs
