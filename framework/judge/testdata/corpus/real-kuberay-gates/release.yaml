library: v0.37.0
servers:
  - {k8s: "1.34", gates: all}
results:
  # The simulated node takes the gates off the Pods that KubeRay made. They had arrived, so that spoils nothing.
  - of: {k8s: "1.34", kind: Pod, case: create}
    answer: pass
    checks: preserve.scheduling-gates
  - of: {k8s: "1.34", kind: Pod, case: update}
    answer: pass
    checks: preserve.scheduling-gates
