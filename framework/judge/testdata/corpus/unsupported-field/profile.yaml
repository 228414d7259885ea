apiVersion: kubeskew/v1
name: no-host-users
type: controller
kinds: [StatefulSet]
trigger:
  - exec: [kubectl, patch, "statefulset/${case}", --type=merge, -p, '{"metadata":{"annotations":{"touched":"yes"}},"spec":{"template":{"spec":{"hostUsers":null}}}}']
owns: ['metadata.annotations["touched"]']
unsupported:
  - {field: pod.spec.hostUsers, reason: not offered}
