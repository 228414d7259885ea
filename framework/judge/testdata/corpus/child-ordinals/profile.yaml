apiVersion: kubeskew/v1
name: ordinals-operator
type: operator
vars: {salt: old}
command: [sh, "${workDir}/op.sh", "${salt}"]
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
          - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
resource: {apiVersion: example.com/v1, kind: App, spec: {template: "${pod}"}}
children:
  - {kind: StatefulSet, name: "${case}-*"}
files:
  op.sh: |
    run() { kubectl --namespace '${namespace}' --cache-dir '${workDir}' "$@"; }
    run get apps.example.com --watch --output 'jsonpath={.metadata.name} {.spec.template}{"\n"}' |
    while read -r name template; do
      hash=$(echo "$1$template" | md5sum | cut -c1-6)
      printf '{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "%s"},
        "spec": {"ordinals": {"start": 1}, "selector": {"matchLabels": {"app": "%s"}}, "template": %s}}' "$name-$hash" "$name" "$template" |
      run create --validate=false --filename - -o jsonpath='stored ordinals=[{.spec.ordinals}]{"\n"}'
    done
