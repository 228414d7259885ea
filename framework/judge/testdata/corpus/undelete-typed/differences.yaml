because: A copy is compared with the fixture in any situation, and under the fixture's
  own name too.
results:
- answer: fail lost deleted copy-to-child
  checks: preserve.apparmor-profile
  of:
    k8s: "1.34"
    kind: Deployment
  paths:
  - spec.template.spec.containers[name=app].securityContext.appArmorProfile
  - spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile
  - spec.template.spec.securityContext.appArmorProfile
  was: pass
- answer: fail lost deleted copy-to-child
  checks: preserve.recursive-read-only
  of:
    k8s: "1.34"
    kind: Deployment
  paths:
  - spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/read-only].recursiveReadOnly
  - spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/read-only].recursiveReadOnly
  was: pass
- answer: fail lost deleted copy-to-child
  checks: preserve.supplemental-groups-policy
  of:
    k8s: "1.34"
    kind: Deployment
  paths:
  - spec.template.spec.securityContext.supplementalGroupsPolicy
  was: pass
