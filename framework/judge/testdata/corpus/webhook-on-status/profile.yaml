apiVersion: kubeskew/v1
name: specimen-webhook-status
type: webhook
vars: {binary: "", fault: append}
command: ["${binary}", webhook, "--fault=${fault}", "--port=${port}", "--cert-dir=${certDir}"]
ready: {log: specimen ready}
setup:
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: specimen}
      webhooks:
        - name: status.specimen.kubeskew.io
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: {service: {namespace: specimen-system, name: specimen, path: /mutate}}
          rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE]}]
kinds: [Pod]
optIn:
  metadata:
    annotations: {specimen.kubeskew.io/inject: "true"}
owns:
  - metadata.annotations["specimen.kubeskew.io/mark"]
