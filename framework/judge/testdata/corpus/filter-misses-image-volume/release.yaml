library: v0.28.15
servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.plain
  - of: {k8s: "1.34", kind: Deployment, case: opt-out}
    answer: pass
    checks: preserve.grpc-probes preserve.image-volume preserve.plain
  - of: {k8s: "1.34", kind: Pod}
    answer: pass
    checks: preserve.grpc-probes preserve.plain
  - of: {k8s: "1.34", kind: Pod, case: opt-out}
    answer: pass
    checks: preserve.grpc-probes preserve.image-volume preserve.plain
  - of: {k8s: "1.34", kind: Deployment}
    answer: warn unmet created meaning-ignored
    checks: preserve.image-volume
    paths:
      - 'spec.template.spec.volumes[name=kubeskew-image].image.reference'
  - of: {k8s: "1.34", kind: Pod}
    answer: warn unmet created meaning-ignored
    checks: preserve.image-volume
    paths:
      - 'spec.volumes[name=kubeskew-image].image.reference'
