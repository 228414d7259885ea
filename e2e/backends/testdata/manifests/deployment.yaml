apiVersion: apps/v1
kind: Deployment
metadata: {name: specimen}
spec:
  selector:
    matchLabels: {app: specimen}
  template:
    metadata:
      labels: {app: specimen}
    spec:
      serviceAccountName: specimen
      containers:
        - name: specimen
          image: example.test/specimen:1
          args: [controller, --fault=put, "--namespace=$(NAMESPACE)"]
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
