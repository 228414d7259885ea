servers:
  - {k8s: "1.34", gates: all}
results:
  - of: {k8s: "1.34"}
    answer: pass
    checks: behaviour.new-field-old-server behaviour.removed-api behaviour.stays-up behaviour.write-loop
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: pass
    checks: future.list-items future.status preserve.plain preserve.service-external-name preserve.service-headless
      preserve.service-internal-traffic-policy preserve.service-load-balancer
      preserve.service-load-balancer-class preserve.service-mixed-protocols preserve.service-no-node-ports
      preserve.service-ports preserve.service-prefer-same-node preserve.service-routing
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: pass
    checks: future.list-items future.status preserve.service-external-name preserve.service-headless
      preserve.service-internal-traffic-policy preserve.service-load-balancer
      preserve.service-load-balancer-class preserve.service-mixed-protocols preserve.service-no-node-ports
      preserve.service-ports preserve.service-prefer-same-node preserve.service-routing
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: not-applicable not-taken
    checks: future.spec preserve.metadata
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: not-applicable not-taken
    checks: future.spec preserve.metadata
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: fail changed edited unknown
    checks: preserve.plain
    paths:
      - 'spec.ports[port=80,protocol=TCP].name'
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: fail lost created list-replace
    checks: preserve.service-app-protocol
    paths:
      - 'spec.ports[port=80,protocol=TCP].appProtocol'
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: fail lost edited list-replace
    checks: preserve.service-app-protocol
    paths:
      - 'spec.ports[port=80,protocol=TCP].appProtocol'
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: fail lost created typed-put
    checks: preserve.service-ip-families
    paths:
      - 'spec.ipFamilies[0]'
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: fail lost edited typed-put
    checks: preserve.service-ip-families
    paths:
      - 'spec.ipFamilies[0]'
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: fail lost created typed-put
    checks: preserve.service-prefer-same-zone
    paths:
      - spec.trafficDistribution
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: fail lost edited typed-put
    checks: preserve.service-prefer-same-zone
    paths:
      - spec.trafficDistribution
  - of: {k8s: "1.34", kind: Service, case: create}
    answer: fail lost existing typed-put
    checks: preserve.service-traffic-distribution
    paths:
      - spec.trafficDistribution
  - of: {k8s: "1.34", kind: Service, case: update}
    answer: fail lost conflict typed-put
    checks: preserve.service-traffic-distribution
    paths:
      - spec.trafficDistribution
