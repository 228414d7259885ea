library: v0.28.15
servers:
  - {k8s: "1.30", gates: all}
results:
  - of: {k8s: "1.30", kind: Deployment}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.template.spec.containers[name=app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.volumes[name=kubeskew-listed].kubeskewFutureField'
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.template.spec.containers[name=app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.volumes[name=kubeskew-listed].kubeskewFutureField'
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.template.spec.containers[name=app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.volumes[name=kubeskew-listed].kubeskewFutureField'
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: warn lost created typed-put
    checks: future.list-items
    paths:
      - 'spec.template.spec.containers[name=app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].kubeskewFutureField'
      - 'spec.template.spec.containers[name=app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].env[name=GREETING].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].kubeskewFutureField'
      - 'spec.template.spec.initContainers[name=init-app].volumeMounts[mountPath=/kubeskew/listed].kubeskewFutureField'
      - 'spec.template.spec.volumes[name=kubeskew-listed].kubeskewFutureField'
  - of: {k8s: "1.30", kind: Deployment}
    answer: warn lost created typed-put
    checks: future.pod-spec
    paths:
      - spec.template.spec.kubeskewFutureField
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: warn lost created typed-put
    checks: future.pod-spec
    paths:
      - spec.template.spec.kubeskewFutureField
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: warn lost created typed-put
    checks: future.pod-spec
    paths:
      - spec.template.spec.kubeskewFutureField
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: warn lost created typed-put
    checks: future.pod-spec
    paths:
      - spec.template.spec.kubeskewFutureField
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail lost created typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: fail lost bystander typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: fail lost created typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: fail lost bystander typed-put
    checks: preserve.apparmor-profile
    paths:
      - 'spec.template.spec.containers[name=app].securityContext.appArmorProfile'
      - 'spec.template.spec.initContainers[name=init-app].securityContext.appArmorProfile'
      - spec.template.spec.securityContext.appArmorProfile
  - of: {k8s: "1.30", kind: Deployment}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: pass
    checks: preserve.grpc-probes preserve.native-sidecar preserve.plain
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: fail rejected bystander typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: fail lost created typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: fail lost bystander typed-put
    checks: preserve.poststart-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.postStart.sleep'
  - of: {k8s: "1.30", kind: Deployment}
    answer: fail rejected created typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
  - of: {k8s: "1.30", kind: Deployment, case: opt-out}
    answer: fail rejected bystander typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
  - of: {k8s: "1.30", kind: StatefulSet}
    answer: fail lost created typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
  - of: {k8s: "1.30", kind: StatefulSet, case: opt-out}
    answer: fail lost bystander typed-put
    checks: preserve.prestop-sleep
    paths:
      - 'spec.template.spec.containers[name=app].lifecycle.preStop.sleep'
