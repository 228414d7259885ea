apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: manager}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving}
