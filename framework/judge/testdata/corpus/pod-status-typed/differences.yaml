because: A write may not remove what someone else put there. The tool replaces the
  Pod's conditions too, and the Pod was there before the tool.
results:
- answer: fail lost existing status-put
  checks: preserve.status
  of:
    k8s: "1.34"
    kind: Pod
  paths:
  - status.conditions[type=ContainersReady]
  - status.conditions[type=Initialized]
  - status.conditions[type=PodScheduled]
  - status.conditions[type=Ready]
  - status.hostIPs
  was: fail lost created status-put
