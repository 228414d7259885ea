package diff

import (
	"fmt"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

func lines(changes []Change) (all []string) {
	for _, change := range changes {
		all = append(all, fmt.Sprint(change.Type, " ", change.Path))
	}
	return all
}

func TestWhatTheServerTakesAsTheSame(t *testing.T) {
	kind, _ := fixtures.KindNamed("Pod")
	const a = "spec.containers[name=a]"
	container := func(fields string) string { return "spec: {containers: [{name: a, " + fields + "}]}" }
	service := func(uid, address string) string {
		return fmt.Sprintf("{metadata: {uid: %s}, spec: {clusterIP: %s, clusterIPs: [%[2]s]}}", uid, address)
	}
	one := container("env: [{name: X, value: old}]")
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a quantity in two spellings": {container("resources: {limits: {memory: 32Mi}, requests: {cpu: 0.5}}"), container("resources: {limits: {memory: '33554432'}, requests: {cpu: 500m}}"), nil},
		"another quantity":            {container("resources: {limits: {memory: 32Mi}}"), container("resources: {limits: {memory: 32M}}"), []string{"changed " + a + ".resources.limits.memory"}},
		"a size limit":                {"spec: {volumes: [{name: v, emptyDir: {sizeLimit: 1Gi}}]}", "spec: {volumes: [{name: v, emptyDir: {sizeLimit: 1024Mi}}]}", nil},
		"text that looks like one":    {container("env: [{name: X, value: 1Gi}]"), container("env: [{name: X, value: 1024Mi}]"), []string{"changed " + a + ".env[name=X].value"}},

		"serviceAccount stands in for the name": {"spec: {serviceAccount: s}", "spec: {serviceAccountName: s}", nil},
		"it may go where the name stays":        {"spec: {serviceAccount: s, serviceAccountName: s}", "spec: {serviceAccountName: s}", nil},
		"the name wins":                         {"spec: {serviceAccount: s}", "spec: {serviceAccount: s, serviceAccountName: t}", []string{"changed spec.serviceAccountName"}},
		"both go as one":                        {"spec: {serviceAccount: s, serviceAccountName: s}", "spec: {}", []string{"removed spec.serviceAccountName"}},
		"a label of that name is no alias":      {"metadata: {labels: {serviceAccount: s}}", "metadata: {labels: {}}", []string{"removed metadata.labels.serviceAccount"}},

		"tolerations are a set":    {"spec: {tolerations: [{key: a}, {key: b}]}", "spec: {tolerations: [{key: b}, {key: a}]}", nil},
		"so are capabilities":      {container("securityContext: {capabilities: {drop: [A, B]}}"), container("securityContext: {capabilities: {drop: [B, A]}}"), nil},
		"a loss in a shuffled set": {"spec: {tolerations: [{key: a}, {key: b, effect: X}]}", "spec: {tolerations: [{key: b}, {key: a}]}", []string{"removed spec.tolerations[1].effect"}},
		"arguments are none":       {container("args: [a, b]"), container("args: [b, a]"), []string{"moved " + a + ".args[1]"}},

		"a second variable after the first overrides it": {
			one, container("env: [{name: X, value: old}, {name: X, value: new}]"), []string{"changed " + a + ".env[name=X].value", "added " + a + ".env[name=X]"},
		},
		"one before it does not": {one, container("env: [{name: X, value: new}, {name: X, value: old}]"), []string{"added " + a + ".env[name=X]"}},
		"nor does an equal one":  {one, container("env: [{name: X, value: old}, {name: X, value: old}]"), []string{"added " + a + ".env[name=X]"}},

		"a new Service gets a new address": {service("a", "10.0.0.1"), service("b", "10.0.0.2"), nil},
		"a headless one must stay so":      {service("a", "None"), service("b", "10.0.0.2"), []string{"changed spec.clusterIP", "changed spec.clusterIPs[0]"}},
		"and no other may become so":       {service("a", "10.0.0.1"), service("b", "None"), []string{"changed spec.clusterIP", "changed spec.clusterIPs[0]"}},
	} {
		t.Run(name, func(t *testing.T) {
			gomega.NewWithT(t).Expect(lines(Objects(pod(t, c.before), pod(t, c.after), kind.ListKeys))).To(gomega.Equal(c.want))
		})
	}
}

func TestStatusHasWhatObjectsLeavesOut(t *testing.T) {
	g := gomega.NewWithT(t)
	kind, _ := fixtures.KindNamed("Pod")
	before := pod(t, "{spec: {a: 1}, status: {phase: Pending, resize: x, conditions: [{type: Ready, observedGeneration: 1}]}}")
	after := pod(t, "{spec: {a: 2}, status: {phase: Running, conditions: [{type: Mine}, {type: Ready}]}}")
	g.Expect(lines(Objects(before, after, kind.ListKeys))).To(gomega.ConsistOf("changed spec.a"))
	g.Expect(lines(Status(before, after, fieldpath.NoKeys))).To(gomega.ConsistOf(
		"changed status.phase", "removed status.resize", "removed status.conditions[0].observedGeneration", "added status.conditions[0]",
	))
	g.Expect(lines(Status(before, nil, fieldpath.NoKeys))).To(gomega.ConsistOf("removed status"))
}
