apiVersion: v1
kind: ServiceAccount
metadata: {name: specimen}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: specimen}
rules:
  - {apiGroups: ["", apps, batch], resources: ["*"], verbs: [get, list, watch, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: specimen}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: specimen}
subjects:
  - {kind: ServiceAccount, name: specimen}
