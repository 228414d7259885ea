package diff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

func pod(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestObjects(t *testing.T) {
	kind, _ := fixtures.KindNamed("Pod")
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a prepended variable is no loss": {
			"spec: {containers: [{name: a, env: [{name: X}]}]}", "spec: {containers: [{name: s}, {name: a, env: [{name: NEW}, {name: X}]}]}",
			[]string{"added spec.containers[name=a].env[name=NEW]", "added spec.containers[name=s]"},
		},
		"ports have two keys": {
			"spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}]}",
			"spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}]}]}",
			[]string{"removed spec.containers[name=a].ports[containerPort=53,protocol=TCP]"},
		},
		"containers may change places": {"spec: {containers: [{name: a}, {name: b}]}", "spec: {containers: [{name: b}, {name: a}]}", nil},
		"init containers may not": {
			"spec: {initContainers: [{name: a}, {name: b}]}", "spec: {initContainers: [{name: b}, {name: a}]}",
			[]string{"moved spec.initContainers[name=b]"},
		},
		"a field lost in an atomic list is named": {
			"spec: {tolerations: [{key: a}, {key: b, effect: X}]}", "spec: {tolerations: [{key: new}, {key: a}, {key: other}, {key: b}]}",
			[]string{"removed spec.tolerations[1].effect", "added spec.tolerations[0]", "added spec.tolerations[2]"},
		},
		"one of two equal arguments": {
			"spec: {containers: [{name: a, args: [-v, -v]}]}", "spec: {containers: [{name: a, args: [-v]}]}",
			[]string{"removed spec.containers[name=a].args[1]"},
		},
		"an empty value is a value": {`spec: {a: {}, b: "", c: false}`, "spec: {}", []string{"removed spec.a", "removed spec.b", "removed spec.c"}},
		"what the server manages": {
			"{metadata: {resourceVersion: '1', name: p}, spec: {volumes: [{name: kube-api-access-1}]}}",
			"{metadata: {resourceVersion: '2', name: p, annotations: {deployment.kubernetes.io/revision: '2'}}, status: {a: 1}, spec: {volumes: [{name: kube-api-access-2}]}}",
			nil,
		},
		"a new object's assigned values": {
			"{metadata: {uid: '1', labels: {controller-uid: '1'}}, spec: {clusterIP: a}}", "{metadata: {uid: '2', labels: {controller-uid: '2'}}, spec: {clusterIP: b}}", nil,
		},
		"the same object's are compared": {"{metadata: {uid: '1'}, spec: {clusterIP: a}}", "{metadata: {uid: '1'}, spec: {clusterIP: b}}", []string{"changed spec.clusterIP"}},
	} {
		var got []string
		for _, change := range Objects(pod(t, c.before), pod(t, c.after), kind.ListKeys) {
			got = append(got, fmt.Sprint(change.Type, " ", change.Path))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// packs are real fixtures, with every check.
func packs(kind fixtures.Kind) (objects []map[string]any) {
	server := fixtures.Server{Minor: 34, Gated: true}
	checks := slices.DeleteFunc(slices.Clone(fixtures.Checks()), func(c *fixtures.Check) bool { return !c.AppliesTo(kind) || !c.On(kind, server).Stored })
	for _, pack := range fixtures.Pack(kind, server, checks) {
		objects = append(objects, fixtures.Build(kind, "name", "namespace", pack).Object.Object)
	}
	return objects
}

// insertStrangers puts new items anywhere in any list, and new fields in any map.
func insertStrangers(r *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = insertStrangers(r, value[name])
		}
		if r.IntN(3) == 0 {
			value["stranger"] = "field"
		}
	case []any:
		for i, item := range value {
			value[i] = insertStrangers(r, item)
		}
		return slices.Insert(value, r.IntN(len(value)+1), any(map[string]any{"stranger": "item"}))
	}
	return value
}

func TestAdditionsAreNeverDamage(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, kind := range fixtures.Kinds() {
		for _, before := range packs(kind) {
			after := runtime.DeepCopyJSON(before)
			insertStrangers(r, after)
			for _, change := range Objects(before, after, kind.ListKeys) {
				if change.Type != Added {
					t.Errorf("%s: %s %s", kind.Name, change.Type, change.Path)
				}
			}
		}
	}
}

func TestAnyHarmedLeafIsNamedAmongAdditions(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	kind, _ := fixtures.KindNamed("Deployment")
	for _, before := range packs(kind) {
		leaves := fieldpath.Leaves(fieldpath.Match{Value: before}, kind.ListKeys)
		for range 60 {
			leaf := leaves[r.IntN(len(leaves))]
			after := runtime.DeepCopyJSON(before)
			fieldpath.Set(after, leaf.Path, []any{nil, "harmed"}[r.IntN(2)])
			insertStrangers(r, after)
			if !slices.ContainsFunc(append(Objects(before, after, kind.ListKeys), Status(before, after, kind.ListKeys)...), func(c Change) bool { return c.Type != Added && leaf.Path.HasPrefix(c.Path) }) {
				t.Errorf("harm to %s went unseen", leaf.Path)
			}
		}
	}
}
