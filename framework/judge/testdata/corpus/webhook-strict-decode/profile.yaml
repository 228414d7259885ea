apiVersion: kubeskew/v1
name: specimen-validating
type: webhook
vars: {binary: "", fault: allow}
command: ["${binary}", webhook, "--fault=${fault}", "--port=${port}", "--cert-dir=${certDir}"]
ready: {log: specimen ready}
webhook: {path: /validate, operations: [CREATE, UPDATE], validating: true}
kinds: [Pod, Deployment]
