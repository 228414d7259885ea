# A controller watches objects and changes them. As written, this profile tests
# a stand-in that needs kubectl. Go through the three steps to test your own.
apiVersion: kubeskew/v1
name: my-controller
type: controller

# 1. Start the tool: a list of arguments, run in this file's folder. KUBECONFIG
#    points at the test cluster, and the fixtures are in ${namespace}.
#      command: [./bin/manager, "--metrics-bind-address=127.0.0.1:${port}"]
#      setup: [config/crd]        # files, folders, kustomizations or charts to apply first
#      ready: {log: Starting workers}
#      fixedPorts: [8081]         # ports that the tool cannot be told to move
command: [sh, "${workDir}/stand-in.sh"]

# 2. Make it act. optIn is merged into each fixture, whose name is ${case}.
kinds: [Deployment, StatefulSet, DaemonSet] # leave out for all eight
optIn:
  metadata:
    labels: {example.com/managed: "true"}
#    If creating the fixture is not enough, add steps before and after it:
#      given:
#        - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: start}}
#      trigger:                   # a step with ${attempt} is repeated until the tool writes
#        - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: "try-${attempt}"}}

# 3. Say what it is meant to change. That proves that it acted; a change or loss
#    anywhere else is a failure. "pod." is the pod template of any kind, as in
#    pod.spec.containers[*].env[name=MY_*].
#    With no owns, the tool owns what it adds or changes on the plain fixture, and
#    --verbose prints that as lines to paste here.
owns:
  - metadata.labels["example.com/seen"]

# The stand-in. Delete it once command is yours.
files:
  stand-in.sh: |
    while kubectl label deployments,statefulsets,daemonsets example.com/seen=true \
      --selector 'example.com/managed,!example.com/seen' \
      --namespace '${namespace}' --cache-dir '${workDir}'
    do sleep 1; done
