package webhook

import (
	"fmt"
	"math/rand"
	"testing"
	"testing/quick"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestMatchRequest(t *testing.T) {
	autoscaler := Request{
		Operation:       admissionv1.Create,
		Resource:        schema.GroupVersionResource{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"},
		Labels:          labels.Set{"inject": "yes"},
		NamespaceLabels: labels.Set{"team": "shop"},
	}
	status, relabelled, unknownNamespace := autoscaler, autoscaler, autoscaler
	status.Subresource = "status"
	relabelled.MutatedLabels = []labels.Set{{}}
	unknownNamespace.NamespaceLabels = nil
	node := Request{
		Operation: admissionv1.Create, Resource: schema.GroupVersionResource{Version: "v1", Resource: "nodes"}, ClusterScoped: true,
	}

	rule := func(version, resource, scope string) string {
		const form = "rules: [{operations: [CREATE], apiGroups: ['*'], apiVersions: ['%s'], resources: ['%s'], scope: '%s'}]\n"
		return fmt.Sprintf(form, version, resource, scope)
	}
	all := rule("*", "*", "*")
	const bank, inject = "namespaceSelector: {matchLabels: {team: bank}}", "objectSelector: {matchLabels: {inject: 'yes'}}"
	for name, c := range map[string]struct {
		hook    string
		request Request
		want    Match
	}{
		"the same version":            {rule("v2", "horizontalpodautoscalers", "*"), autoscaler, Always},
		"another version":             {rule("v1", "horizontalpodautoscalers", "*"), autoscaler, Maybe},
		"another version, if Exact":   {rule("v1", "*", "*") + "matchPolicy: Exact", autoscaler, Never},
		"another resource":            {rule("v1", "pods", "*"), autoscaler, Never},
		"* leaves out subresources":   {all, status, Never},
		"*/* takes them in":           {rule("*", "*/*", "*"), status, Always},
		"scope Cluster":               {rule("*", "*", "Cluster"), autoscaler, Never},
		"scope Cluster, on a Node":    {rule("*", "*", "Cluster"), node, Always},
		"scope Namespaced, on a Node": {rule("*", "*", "Namespaced"), node, Never},
		"another namespace":           {all + bank, autoscaler, Never},
		"a namespace that is unknown": {all + bank, unknownNamespace, Maybe},
		"a Node has no namespace":     {all + bank, node, Always},
		"a label":                     {all + inject, autoscaler, Always},
		"a label that is missing":     {all + inject, node, Never},
		"a label that may be removed": {all + inject, relabelled, Maybe},
		"a match condition":           {all + "matchConditions: [{expression: 'true'}]", autoscaler, Maybe},
	} {
		var hook Webhook
		if err := yaml.UnmarshalStrict([]byte(c.hook), &hook); err != nil {
			t.Fatal(name, err)
		}
		if got := MatchRequest(hook, c.request); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestParseRejection(t *testing.T) {
	for message, want := range map[string]Rejection{
		`admission webhook "a.test" denied the request: no`:                        {Denied, "a.test", "no"},
		`admission webhook "a.test" does not support dry run`:                      {SideEffects, "a.test", "does not support dry run"},
		`Internal error occurred: failed calling webhook "a.test": EOF`:            {CallFailed, "a.test", "EOF"},
		`Internal error occurred: add operation does not apply: doc is missing`:    {Cause: BadPatch},
		`policy 'x' with binding 'y' denied request: error applying patch`:         {Cause: Policy},
		`policy "x" denied request: failed to configure policy`:                    {Cause: Policy},
		`pods "a" is forbidden: violates PodSecurity "restricted:latest"`:          {Cause: PodSecurity},
		`pods "a" is forbidden: exceeded quota: none`:                              {Cause: Quota},
		`pods is forbidden: User "a" cannot create resource "pods"`:                {Cause: Permission},
		`pods "a" is forbidden: no PriorityClass with name high was found`:         {Cause: MissingReference},
		`Pod "a" is invalid: spec.containers[0].lifecycle.preStop: Required value`: {Cause: Invalid},
	} {
		if got := ParseRejection(&metav1.Status{Message: message, Reason: metav1.StatusReasonInvalid}); got != want {
			t.Errorf("%s: got %+v, want %+v", message, got, want)
		}
	}
}

func TestADenialMaySayAnything(t *testing.T) {
	parsesBack := func(text string) bool {
		text += "\n" + `violates PodSecurity; admission webhook "b.test" denied the request`
		status := &metav1.Status{Message: `admission webhook "a.test" denied the request: ` + text}
		return ParseRejection(status) == Rejection{Denied, "a.test", text}
	}
	if err := quick.Check(parsesBack, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
