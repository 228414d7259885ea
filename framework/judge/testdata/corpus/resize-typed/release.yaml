servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Pod}
    answer: pass
    checks: preserve.plain
  - of: {k8s: "1.34", kind: Pod}
    answer: fail rejected created typed-put
    checks: preserve.resource-claims
    paths:
      - 'spec.containers[name=claimant].resources.claims'
      - 'spec.initContainers[name=init-claimant].resources.claims'
