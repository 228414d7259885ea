because: A new field that vanishes during an exec step, and that the profile does
  not name, is inconclusive.
results:
- answer: inconclusive disturbed
  checks: preserve.apparmor-profile preserve.recursive-read-only preserve.supplemental-groups-policy
  of:
    k8s: "1.34"
    kind: Deployment
  was: not-applicable owned
