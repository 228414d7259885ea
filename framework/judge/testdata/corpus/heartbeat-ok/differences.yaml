because: A change that kubeskew made is never the tool's. The release blamed a patch
  of the status alone for a stale value in the spec.
results:
- answer: pass
  checks: preserve.apparmor-profile preserve.grpc-probes preserve.poststart-sleep
    preserve.prestop-sleep
  of:
    k8s: "1.30"
    kind: Deployment
  was: fail changed edited stale-copy
