because: A write loop is one that feeds itself. A write that changes nothing is a
  note.
results:
- answer: pass
  checks: behaviour.write-loop
  of:
    k8s: "1.30"
  was: fail looping created write-loop
