apiVersion: kubeskew/v1
name: scripted
type: deployer
kinds: [Deployment]
command: [sh, /run/test/tool.sh, "${input}"]
