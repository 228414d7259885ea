because: The future checks need proof that this very object reached the tool with
  the field planted.
results:
- answer: not-applicable no-proxy
  checks: future.list-items future.pod-spec
  of:
    k8s: "1.34"
    kind: Deployment
  was: fail lost created typed-put
- answer: not-applicable no-proxy
  checks: future.status
  of:
    k8s: "1.34"
    kind: Deployment
  was: pass
