servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: inconclusive never-acted
    checks: preserve.apparmor-profile preserve.grpc-probes preserve.native-sidecar preserve.plain
      preserve.poststart-sleep preserve.prestop-sleep
