because: To deny an object that needs privilege is the tool's policy.
results:
- answer: not-applicable policy
  checks: preserve.host-namespaces preserve.privileged
  of:
    case: create
    k8s: "1.34"
    kind: Pod
  was: fail blocked created unknown
