# An operator makes a workload from a custom resource that holds a pod. As written, this
# profile tests a stand-in that needs kubectl. Go through the three steps to test your own.
apiVersion: kubeskew/v1
name: my-operator
type: operator

# 1. Start the tool: a list of arguments, run in this file's folder. KUBECONFIG
#    points at the test cluster, and the resources are in ${namespace}.
#      command: [./bin/manager, "--metrics-bind-address=127.0.0.1:${port}"]
#      setup: [config/default]    # a kustomization or chart as it stands; its Deployment is skipped
#      ready: {log: Starting workers}
command: [sh, "${workDir}/stand-in.sh"]
setup:
  - object:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: apps.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {kind: App, plural: apps}
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}

# 2. Write its custom resource, with "${pod}" where it takes a pod template, or
#    "${pod.spec}" where it takes a pod's spec. ${case} is the fixture's name.
resource:
  apiVersion: example.com/v1
  kind: App
  metadata: {name: "${case}"}
  spec:
    template: "${pod}"

# 3. Say which workload it makes. Without a name, which may have a *, the child is
#    found by its owner reference. List under owns what the operator is meant
#    to change in the pod, such as pod.spec.serviceAccountName.
children:
  - kind: Deployment
    name: "${case}"

# The stand-in. Delete it, and the CRD above, once command is yours.
files:
  stand-in.sh: |
    run() { kubectl --namespace '${namespace}' --cache-dir '${workDir}' "$@"; }
    run get apps.example.com --watch --output 'jsonpath={.metadata.name} {.spec.template}{"\n"}' |
    while read -r name template; do
      printf '{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "%s"},
        "spec": {"selector": {"matchLabels": {"app": "%s"}}, "template": %s}}' "$name" "$name" "$template" |
      run apply --server-side --validate=false --filename -
    done
