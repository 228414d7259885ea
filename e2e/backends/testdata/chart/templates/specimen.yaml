apiVersion: v1
kind: Namespace
metadata: {name: "{{ .Release.Namespace }}-own"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: charted, namespace: "{{ .Release.Namespace }}-own"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "{{ .Release.Namespace }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: ServiceAccount, name: charted, namespace: "{{ .Release.Namespace }}-own"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: specimen, namespace: "{{ .Release.Namespace }}-own"}
spec:
  selector:
    matchLabels: {app: specimen}
  template:
    metadata:
      labels: {app: specimen}
    spec:
      serviceAccountName: charted
      containers:
        - name: specimen
          image: example.test/specimen:1
          args: [controller, "--fault={{ .Values.fault }}", "--namespace={{ .Release.Namespace }}"]
