package diff

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/fixtures"
)

// randomPod draws from few names and values, so that two pods share much.
func randomPod(r *rand.Rand) map[string]any {
	word := func() any { return []any{"a", "b", "c", int64(1), true}[r.IntN(5)] }
	some := func(fields map[string]any) map[string]any {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if name != "name" && r.IntN(4) == 0 {
				delete(fields, name)
			}
		}
		return fields
	}
	// Apply leaves the order of items alone, so keyed ones come in one order.
	keyed := func(item func() map[string]any) (items []any) {
		for _, name := range []string{"one", "two", "three"} {
			if next := item(); r.IntN(3) > 0 || items == nil && name == "three" {
				next["name"] = name
				items = append(items, next)
			}
		}
		return items
	}
	variable := func() map[string]any { return some(map[string]any{"value": word()}) }
	container := func() map[string]any {
		return some(map[string]any{"image": word(), "env": keyed(variable), "lifecycle": some(map[string]any{"stopSignal": word()})})
	}
	var tolerations []any
	for range 1 + r.IntN(3) {
		tolerations = append(tolerations, some(map[string]any{"key": word(), "value": word(), "effect": word()}))
	}
	return map[string]any{"spec": some(map[string]any{
		"containers": keyed(container), "tolerations": tolerations, "nodeSelector": some(map[string]any{"x": word(), "y": word()}),
	})}
}

func TestApplyMakesTheChangesOfADiff(t *testing.T) {
	kind, _ := fixtures.KindNamed("Pod")
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 1))
		before, after := randomPod(r), randomPod(r)
		original := runtime.DeepCopyJSON(before)

		applied := Apply(before, Objects(before, after, kind.ListKeys))

		left := slices.DeleteFunc(Objects(applied, after, kind.ListKeys), func(c Change) bool { return c.Type == Moved })
		if len(left) > 0 {
			t.Fatalf("seed %d: from %v\nto %v\nit gave %v\nwhich leaves %v", seed, before, after, applied, left)
		}
		if !Equal(before, original) {
			t.Fatalf("seed %d: Apply changed its argument", seed)
		}
	}
}

func TestApplySparesWhatDiffersFromTheObjectThatWasDiffed(t *testing.T) {
	kind, _ := fixtures.KindNamed("Pod")
	changes := Objects(pod(t, "spec: {changed: 1, removed: 1, same: 1}"), pod(t, "spec: {changed: 2, added: 2, same: 2}"), kind.ListKeys)
	got := Apply(pod(t, "spec: {changed: 7, removed: 7, added: 7, same: 1}"), changes)
	if want := pod(t, "spec: {changed: 7, removed: 7, added: 7, same: 2}"); !Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
