apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
data:
  seen: {{ .Values.greeting }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: uninstall
  annotations: {helm.sh/hook: pre-delete}
