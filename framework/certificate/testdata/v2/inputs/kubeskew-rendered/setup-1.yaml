apiVersion: v1
data:
  mode: plain
kind: ConfigMap
metadata:
  name: settings
