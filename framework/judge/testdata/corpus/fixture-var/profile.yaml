apiVersion: kubeskew/v1
name: fixture-var
type: controller
kinds: [Deployment]
files:
  tool.sh: |
    #!/bin/sh
    printf %s "$1" | grep -c kubeskewFutureField >&2
    printf %s "$1" | jq '.spec.template.metadata.annotations.seen = "true"' | kubectl replace -f -
trigger:
  - exec: ["${workDir}/tool.sh", "${fixture}"]
owns: [pod.metadata.annotations.seen]
