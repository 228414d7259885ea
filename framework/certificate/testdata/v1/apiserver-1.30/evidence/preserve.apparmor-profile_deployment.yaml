# With specimen-deployment at work on Kubernetes 1.30, run:
#   kubectl apply -f preserve.apparmor-profile_deployment.yaml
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
        name: app
        securityContext:
          appArmorProfile:
            localhostProfile: kubeskew-container
            type: Localhost
      initContainers:
      - image: registry.k8s.io/pause:3.9
        name: init-app
        securityContext:
          appArmorProfile:
            localhostProfile: kubeskew-container
            type: Localhost
      nodeSelector:
        kubeskew.io/no-such-node: "true"
      securityContext:
        appArmorProfile:
          localhostProfile: kubeskew-pod
          type: Localhost
---
apiVersion: v1
data:
  value: try-1
kind: ConfigMap
metadata:
  name: kubeskew-repro
