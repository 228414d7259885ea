because: A server-side apply on a custom resource can be judged.
results:
- answer: pass
  checks: future.list-items future.spec
  of:
    k8s: "1.34"
    kind: Widget
  was: inconclusive harness
