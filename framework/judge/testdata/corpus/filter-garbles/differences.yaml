because: A filter's opt-out case is the situation bystander, whatever the fault is.
  The release said so only of a changed value.
results:
- answer: fail unparsable bystander unknown
  checks: preserve.plain
  of:
    case: opt-out
    k8s: "1.30"
    kind: StatefulSet
  was: fail unparsable created unknown
