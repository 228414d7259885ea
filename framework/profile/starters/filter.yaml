# A filter reads manifests and prints them changed. As written, this profile
# tests kubectl as a stand-in. Go through the three steps to test your own.
apiVersion: kubeskew/v1
name: my-filter
type: filter

# 1. Run the tool: a list of arguments, run in this file's folder. Manifests come
#    on standard input, or in the file ${input} if the command names it.
#      command: [./bin/render, --overlay, overlay.yaml, --file, "${input}"]
command: [kubectl, label, --local, --filename=-, --output=json, example.com/colour=blue]

# 2. Make it act, if it does not act on everything. optIn is merged into the
#    fixtures that it should change, and optOut into those that must stay as they are.
#      kinds: [Deployment]        # leave out for all eight
#      optOut:
#        metadata:
#          labels: {example.com/skip: "true"}

# 3. Say what it is meant to change. That proves that it acted; a change or loss
#    anywhere else is a failure. "pod." is the pod or pod template of any kind,
#    as in pod.spec.containers[*].image.
#    With no owns, the tool owns what it adds or changes on the plain fixture, and
#    --verbose prints that as lines to paste here.
owns:
  - metadata.labels["example.com/colour"]
# Optional: what must be true of its output.
expect:
  - path: metadata.labels["example.com/colour"]
    equals: blue
