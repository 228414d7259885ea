apiVersion: kubeskew/v1
name: scripted
type: controller
kinds: [Deployment]
trigger:
  - exec: [sh, /run/test/tool.sh, "deployment/${case}"]
setup:
  - object: {apiVersion: v1, kind: Service, metadata: {name: mine}, spec: {ports: [{port: 80}], trafficDistribution: PreferClose}}
owns: [metadata.annotations]
