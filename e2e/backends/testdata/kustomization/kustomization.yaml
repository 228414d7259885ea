resources: [../manifests/rbac.yaml, ../manifests/deployment.yaml]
patches:
  - target: {kind: Deployment}
    patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/args/1", "value": "--fault=patch"}]'
