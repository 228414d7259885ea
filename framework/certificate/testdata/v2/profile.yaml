apiVersion: kubeskew/v1
name: widget
type: filter
kinds: [Service]
command: [./widget]
setup: [settings.yaml]
owns: [metadata.annotations]
