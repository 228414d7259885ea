resources: [tool.yaml]
