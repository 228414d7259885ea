library: v0.34.1
servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: ClusterRoute}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.rules[0].backendRefs[0].kubeskewFutureField'
      - 'spec.rules[0].kubeskewFutureField'
  - of: {k8s: "1.34", kind: Route}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.rules[0].backendRefs[0].kubeskewFutureField'
      - 'spec.rules[0].backendRefs[1].kubeskewFutureField'
      - 'spec.rules[0].kubeskewFutureField'
  - of: {k8s: "1.34", kind: ClusterRoute}
    answer: warn lost created typed-put
    checks: future.spec
    paths:
      - spec.kubeskewFutureField
  - of: {k8s: "1.34", kind: Route}
    answer: warn lost created typed-put
    checks: future.spec
    paths:
      - spec.kubeskewFutureField
  - of: {k8s: "1.34", kind: ClusterRoute}
    answer: pass
    checks: future.status preserve.plain
  - of: {k8s: "1.34", kind: Route}
    answer: pass
    checks: future.status preserve.own.parents preserve.own.parents_status preserve.plain
  - of: {k8s: "1.34", kind: ClusterRoute}
    answer: fail lost created typed-put
    checks: preserve.own.everywhere
    paths:
      - 'spec.rules[0].timeouts'
  - of: {k8s: "1.34", kind: Route}
    answer: fail lost created typed-put
    checks: preserve.own.timeouts
    paths:
      - 'spec.rules[0].timeouts'
