# A deployer turns manifests into objects, as Helm or kubectl apply does.
# It is run three times for each fixture: to install it, to upgrade it with
# other values in its new fields, and to upgrade it without them.
apiVersion: kubeskew/v1
name: my-deployer
type: deployer

# 1. Your tool, in place of this stand-in. It must install or upgrade, whichever is due, and then exit.
#    The manifest is in the file ${input}, and on standard input. ${case} is a name for the release.
command: [kubectl, apply, "--namespace=${namespace}", "--filename=${input}"]
# Files that it needs, such as a chart, are written into ${workDir}:
# files: {chart/Chart.yaml: "{apiVersion: v2, name: fixture, version: 0.1.0}"}

# 2. The kinds to try. Leave this out for all eight workloads.
kinds: [Deployment]

# 3. What it may change or remove of a manifest. What it only adds, such as its own labels, needs no line.
# owns:
#   - pod.spec.containers[*].image
