namespace: tool-system
namePrefix: tool-
resources: [../base]
