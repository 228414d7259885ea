library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment, case: create}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment, case: opt-out-create}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment, case: opt-out-update}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Deployment, case: update}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: create}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: opt-out-create}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: opt-out-update}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
  - of: {k8s: "1.30", kind: Pod, case: update}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
