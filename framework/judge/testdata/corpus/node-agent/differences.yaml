because: A path is left out if it lies beneath another that is listed.
results:
- answer: fail lost existing status-put
  checks: preserve.status-node-user-namespaces
  of:
    k8s: "1.37"
    kind: Node
  paths:
  - status.runtimeHandlers
  was: fail lost existing status-put
