apiVersion: kubeskew/v1
name: widget
type: filter
kinds: [Service]
command: [./widget]
setup: [{path: kubeskew-rendered/setup-1.yaml, expand: true}]
owns: [metadata.annotations]
