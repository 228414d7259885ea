# Failures that kubeskew run --baseline accepts. Delete an entry, or a line of one, once it is fixed.
baseline: 1
tool: specimen-deployment
findings:
  - finding: 'lost, rejected: the tool dropped fields; the server refused the tool''s write [typed-put]'
    reasons: [lost, rejected]
    where:
      - k8s: ["1.34"]
        kinds: [Deployment, StatefulSet]
        checks:
          - preserve.affinity-match-label-keys
          - preserve.apparmor-profile
          - preserve.claim-template-attributes-class
          - preserve.ephemeral-attributes-class
          - preserve.pod-huge-pages
          - preserve.pod-resources
          - preserve.poststart-sleep
          - preserve.prestop-sleep
          - preserve.recursive-read-only
          - preserve.resource-claims
          - preserve.selinux-change-policy
          - preserve.sidecar-sleep
          - preserve.sleep-zero
          - preserve.supplemental-groups-policy
    fields:
      - pod.spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm.matchLabelKeys
      - pod.spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm.mismatchLabelKeys
      - pod.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].matchLabelKeys
      - pod.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].mismatchLabelKeys
      - pod.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm.matchLabelKeys
      - pod.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm.mismatchLabelKeys
      - pod.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].matchLabelKeys
      - pod.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*].mismatchLabelKeys
      - pod.spec.containers[*].lifecycle.postStart.sleep
      - pod.spec.containers[*].lifecycle.preStop.sleep
      - pod.spec.containers[*].resources.claims[*].request
      - pod.spec.containers[*].securityContext.appArmorProfile
      - pod.spec.containers[*].volumeMounts[*].recursiveReadOnly
      - pod.spec.initContainers[*].lifecycle.postStart.sleep
      - pod.spec.initContainers[*].lifecycle.preStop.sleep
      - pod.spec.initContainers[*].resources.claims[*].request
      - pod.spec.initContainers[*].securityContext.appArmorProfile
      - pod.spec.initContainers[*].volumeMounts[*].recursiveReadOnly
      - pod.spec.resourceClaims[*].resourceClaimName
      - pod.spec.resourceClaims[*].resourceClaimTemplateName
      - pod.spec.resources
      - pod.spec.securityContext.appArmorProfile
      - pod.spec.securityContext.seLinuxChangePolicy
      - pod.spec.securityContext.supplementalGroupsPolicy
      - pod.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.volumeAttributesClassName
      - spec.volumeClaimTemplates[*].spec.volumeAttributesClassName
