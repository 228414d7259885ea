because: An unlisted object is a copy only if it has the fixture's marker. A name,
  a selector or a port is none.
results:
- answer: pass
  checks: preserve.plain
  of:
    case: update
    k8s: "1.34"
    kind: Service
  was: fail changed edited unknown
- answer: pass
  checks: preserve.service-app-protocol
  of:
    case: create
    k8s: "1.34"
    kind: Service
  was: fail lost created list-replace
- answer: pass
  checks: preserve.service-app-protocol
  of:
    case: update
    k8s: "1.34"
    kind: Service
  was: fail lost edited list-replace
- answer: pass
  checks: preserve.service-ip-families preserve.service-prefer-same-zone
  of:
    case: create
    k8s: "1.34"
    kind: Service
  was: fail lost created typed-put
- answer: pass
  checks: preserve.service-ip-families preserve.service-prefer-same-zone
  of:
    case: update
    k8s: "1.34"
    kind: Service
  was: fail lost edited typed-put
- answer: pass
  checks: preserve.service-traffic-distribution
  of:
    case: create
    k8s: "1.34"
    kind: Service
  was: fail lost existing typed-put
- answer: pass
  checks: preserve.service-traffic-distribution
  of:
    case: update
    k8s: "1.34"
    kind: Service
  was: fail lost conflict typed-put
