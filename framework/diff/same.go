package diff

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// sameAmount says that two values are one quantity in two spellings, as 32Mi and 33554432.
func sameAmount(path fieldpath.Path, a, b any) bool {
	last := len(path) - 1
	if last < 1 || !slices.Contains([]string{"requests", "limits", "overhead", "capacity", "allocatable", "allocatedResources"}, path[last-1].Name) && !slices.Contains([]string{"sizeLimit", "divisor"}, path[last].Name) {
		return false
	}
	first, firstErr := resource.ParseQuantity(fmt.Sprint(a))
	second, secondErr := resource.ParseQuantity(fmt.Sprint(b))
	return firstErr == nil && secondErr == nil && first.Cmp(second) == 0
}

// withoutAlias handles the deprecated serviceAccount as the server does: it counts only if serviceAccountName is unset.
func withoutAlias(path fieldpath.Path, fields map[string]any) map[string]any {
	alias := fields["serviceAccount"]
	if alias == nil || len(path) == 0 || path[len(path)-1].Name != "spec" {
		return fields
	}
	fields = maps.Clone(fields)
	delete(fields, "serviceAccount")
	if name := fields["serviceAccountName"]; name == nil || name == "" {
		fields["serviceAccountName"] = alias
	}
	return fields
}

// sets are the lists that have no keys, and whose order means nothing.
var sets = []string{
	"finalizers", "tolerations", "add", "drop", "supplementalGroups", "readinessGates", "resizePolicy", "accessModes",
	"nodeSelectorTerms", "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution",
	"matchExpressions", "matchFields", "values", "namespaces", "matchLabelKeys", "mismatchLabelKeys",
	"items", "onPodConditions", "externalIPs", "loadBalancerSourceRanges", "conditions",
	"sysctls", "options", "hostAliases", "imagePullSecrets",
}

func isSet(list fieldpath.Path) bool { return slices.Contains(sets, list[len(list)-1].Name) }

// orderMatters: init containers run in order, and a variable can use only earlier ones.
func orderMatters(list fieldpath.Path, keys []string) bool {
	name := list[len(list)-1].Name
	return name == "initContainers" || name == "env" || keys == nil && !isSet(list)
}

// inForce handles duplicates in env, where the last one wins.
// For each variable that is in before once, it gives its last index in after.
func inForce(list fieldpath.Path, keys []string, before, after []any) map[string]int {
	if keys == nil || list[len(list)-1].Name != "env" {
		return nil
	}
	count, last := map[string]int{}, map[string]int{}
	for _, item := range before {
		count[identity(keys, item)]++
	}
	for i, item := range after {
		if id := identity(keys, item); count[id] == 1 {
			last[id] = i
		}
	}
	return last
}
