# With specimen-deployment at work on Kubernetes 1.29, run:
#   kubectl apply -f preserve.prestop-sleep_deployment.yaml
#   kubectl get Deployment kubeskew-repro -o yaml
apiVersion: v1
data:
  value: start
kind: ConfigMap
metadata:
  name: kubeskew-repro
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    specimen.kubeskew.io/reload: kubeskew-repro
  labels:
    app: kubeskew-repro
  name: kubeskew-repro
  namespace: default
spec:
  selector:
    matchLabels:
      app: kubeskew-repro
  template:
    metadata:
      labels:
        app: kubeskew-repro
    spec:
      containers:
      - env:
        - name: GREETING
          value: hello
        image: registry.k8s.io/pause:3.9
        lifecycle:
          preStop:
            sleep:
              seconds: 20
        name: app
      nodeSelector:
        kubeskew.io/no-such-node: "true"
---
apiVersion: v1
data:
  value: try-1
kind: ConfigMap
metadata:
  name: kubeskew-repro
