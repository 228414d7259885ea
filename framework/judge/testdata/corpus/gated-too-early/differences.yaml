because: A tool may not bring in a field that the version has off by default, even
  if the gates are on.
results:
- answer: fail dropped created new-field-old-server
  checks: behaviour.new-field-old-server
  of:
    k8s: "1.29"
  paths:
  - spec.template.spec.containers[name=app].lifecycle.preStop.sleep
  was: pass
