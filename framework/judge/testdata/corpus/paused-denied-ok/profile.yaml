apiVersion: kubeskew/v1
name: scripted
type: controller
kinds: [Deployment]
trigger:
  - exec: [sh, /run/test/tool.sh, "deployment/${case}"]
owns: [metadata.annotations]
