servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: pass
    checks: future.list-items future.spec future.status preserve.metadata preserve.plain
      preserve.service-app-protocol preserve.service-external-name preserve.service-internal-traffic-policy
      preserve.service-ip-families preserve.service-load-balancer preserve.service-load-balancer-class
      preserve.service-mixed-protocols preserve.service-no-node-ports preserve.service-ports
      preserve.service-prefer-same-node preserve.service-prefer-same-zone preserve.service-routing
      preserve.service-traffic-distribution
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: fail lost created webhook-typed-diff
    checks: preserve.service-headless
    paths:
      - spec.clusterIP
      - 'spec.clusterIPs[0]'
