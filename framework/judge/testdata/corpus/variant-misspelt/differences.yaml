because: A tool that does not start fails only if the same variant starts on another
  version.
results:
- answer: inconclusive never-acted
  checks: preserve.plain
  of:
    k8s: "1.34"
    kind: Deployment
    variant: misspelt
  was: fail crashed created unknown
