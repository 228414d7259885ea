package allowed

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte("---\n"+text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func role(rules string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [" + rules + "]}"
}

func binding(kind, name string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: " + kind + ", name: " + name + "}}"
}

func configuration(rules string) string {
	return "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{rules: [" + rules + "]}]}"
}

func TestUnexercised(t *testing.T) {
	const namespaced = "cronjobs, daemonsets, deployments, horizontalpodautoscalers, ingresses, jobs, persistentvolumeclaims, poddisruptionbudgets, pods, replicasets, replicationcontrollers, services, statefulsets"
	all := strings.Replace(namespaced, " jobs,", " jobs, nodes,", 1)
	pods, deployments := schema.GroupResource{Resource: "pods"}, schema.GroupResource{Group: "apps", Resource: "deployments"}
	workloads := role("{apiGroups: [apps], resources: [statefulsets, deployments], verbs: [get, update, patch]}")
	podHook := configuration("{apiGroups: [''], resources: [pods], operations: [CREATE, UPDATE, DELETE]}")

	for name, c := range map[string]struct {
		manifests []string
		seen      []Seen
		want      []string
	}{
		"nothing was seen":             {[]string{workloads, workloads}, nil, []string{"update or patch deployments, statefulsets"}},
		"a patch stands for an update": {[]string{workloads}, []Seen{{Resource: deployments, Verb: "patch"}}, []string{"update or patch statefulsets"}},
		"other acts do not": {[]string{workloads}, []Seen{
			{Resource: deployments, Verb: "create"}, {Resource: deployments, Verb: "delete"},
			{Resource: deployments, Subresource: "status", Verb: "update"}, {Resource: deployments, Operation: "UPDATE"},
		}, []string{"update or patch deployments, statefulsets"}},
		"only the verbs that are granted": {[]string{role("{apiGroups: ['', batch], resources: [jobs, pods/status], verbs: [create, patch]}")}, nil,
			[]string{"create jobs", "patch jobs, pods/status"}},
		"no noise": {[]string{role(`{apiGroups: ['*'], resources: [events, leases, configmaps, pods/exec, pods/eviction, deployments/finalizers], verbs: ['*']},
			{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch, delete]}, {nonResourceURLs: ['*'], verbs: ['*']}`)}, nil, nil},
		"another group": {[]string{role("{apiGroups: [serving.knative.dev], resources: [services], verbs: ['*']}")}, nil, nil},
		"a role's star takes in subresources": {[]string{role("{apiGroups: [batch], resources: ['*'], verbs: [update]}")}, nil,
			[]string{"update cronjobs, jobs, cronjobs/status, jobs/status"}},
		"a role's star for one subresource": {[]string{role("{apiGroups: ['*'], resources: ['*/scale', 'pods/*'], verbs: [update]}")}, nil, []string{"update */scale"}},
		"cluster-admin": {[]string{binding("ClusterRole", "cluster-admin")}, nil,
			[]string{"create " + all, "update or patch " + all + ", */scale, */status, pods/ephemeralcontainers, pods/resize"}},
		"edit": {[]string{binding("ClusterRole", "edit")}, nil, []string{"create " + namespaced, "update or patch " + namespaced + ", */scale"}},
		"a webhook's other operation": {[]string{podHook}, []Seen{{Resource: pods, Operation: "CREATE"}, {Resource: pods, Verb: "update"}},
			[]string{"webhook: UPDATE of pods"}},
		"a webhook in full use": {[]string{podHook}, []Seen{{Resource: pods, Operation: "CREATE"}, {Resource: pods, Operation: "UPDATE"}}, nil},
		"a webhook's star leaves out subresources": {[]string{configuration("{apiGroups: [batch], resources: ['*'], operations: ['*']}")}, nil,
			[]string{"webhook: CREATE of cronjobs, jobs", "webhook: UPDATE of cronjobs, jobs"}},
		"a webhook's star for subresources": {[]string{configuration("{apiGroups: [''], resources: ['pods/*'], operations: [UPDATE]}")}, nil,
			[]string{"webhook: UPDATE of pods, pods/ephemeralcontainers, pods/resize, pods/status"}},
		"a webhook for what has no namespace": {[]string{configuration("{apiGroups: ['*'], resources: ['*'], operations: ['*'], scope: Cluster}")}, nil,
			[]string{"webhook: CREATE of nodes", "webhook: UPDATE of nodes"}},
		"malformed rules": {[]string{role("1, {apiGroups: apps, resources: [2], verbs: null}")}, nil, nil},
	} {
		var manifests []map[string]any
		for _, text := range c.manifests {
			manifests = append(manifests, parse(t, text))
		}
		if got := Unexercised(manifests, c.seen); !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestRelevant(t *testing.T) {
	for text, want := range map[string]bool{
		role("{verbs: [get]}"):                                  true,
		configuration("{operations: [CREATE]}"):                 true,
		binding("ClusterRole", "admin"):                         true,
		binding("Role", "admin"):                                false,
		binding("ClusterRole", "view"):                          false,
		"{apiVersion: v1, kind: Secret}":                        false,
		"{apiVersion: example.com/v1, kind: Role, rules: [{}]}": false,
	} {
		if got := Relevant(parse(t, text)); got != want {
			t.Errorf("%s: %t, want %t", text, got, want)
		}
	}
}
