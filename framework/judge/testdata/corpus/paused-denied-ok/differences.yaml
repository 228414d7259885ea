because: To deny a paused object is the tool's policy.
results:
- answer: not-applicable policy
  checks: preserve.paused
  of:
    k8s: "1.30"
    kind: Deployment
  was: inconclusive never-acted
