apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {team: blue}
  labels: {app: shop}
spec:
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers: [{name: migrate, image: shop, fieldOfTheFuture: 1}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web}]
  volumes: [{name: cache}]
