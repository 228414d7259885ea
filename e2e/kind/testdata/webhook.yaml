apiVersion: v1
kind: Secret
metadata: {name: FAULT, namespace: default}
data: {tls.crt: CERTIFICATE, tls.key: KEY}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: FAULT, namespace: default}
spec:
  selector:
    matchLabels: {app: FAULT}
  template:
    metadata:
      labels: {app: FAULT}
    spec:
      containers:
        - name: specimen
          image: example.test/specimen:1
          args: [webhook, --fault=FAULT, --port=8443, --cert-dir=/certs]
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          readinessProbe:
            tcpSocket: {port: 8443}
            timeoutSeconds: 10
          volumeMounts: [{name: certs, mountPath: /certs}]
      volumes: [{name: certs, secret: {secretName: FAULT}}]
---
apiVersion: v1
kind: Service
metadata: {name: FAULT, namespace: default}
spec:
  selector: {app: FAULT}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: FAULT}
webhooks:
  - name: FAULT.specimen.kubeskew.io
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    objectSelector:
      matchLabels: {for: FAULT}
    clientConfig:
      service: {name: FAULT, namespace: default, path: /mutate}
      caBundle: AUTHORITY
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
