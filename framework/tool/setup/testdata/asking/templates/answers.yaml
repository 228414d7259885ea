apiVersion: v1
kind: ConfigMap
metadata:
  name: answers
data:
{{- range .Values.asks }}
  {{ . }}: {{ $.Capabilities.APIVersions.Has . }}
{{- end }}
