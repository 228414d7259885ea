library: v0.34.1
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Route}
    answer: pass
    checks: preserve.own.parents preserve.plain
  - of: {k8s: "1.30", kind: Route}
    answer: fail lost created typed-put
    checks: preserve.own.timeouts
    paths:
      - 'spec.rules[0].timeouts'
