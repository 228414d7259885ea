package diff

import (
	"maps"
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// ContestedAnnotation is what kubeskew sets to make a tool's write meet a conflict.
const ContestedAnnotation = "kubeskew.io/contested"

// BypassLabel keeps an object from the tool's webhooks. That shows what the server stores without them.
const BypassLabel = "kubeskew.io/bypass"

// managed lists what the server, its controllers, kubectl and kubeskew write.
// A change there is not damage, and does not prove that the tool acted.
var managed = []string{
	`status`,
	`metadata.uid`,
	`metadata.resourceVersion`,
	`metadata.generation`,
	`metadata.creationTimestamp`,
	`metadata.deletionTimestamp`,
	`metadata.deletionGracePeriodSeconds`,
	`metadata.managedFields`,
	`metadata.selfLink`,
	`metadata.annotations["deployment.kubernetes.io/revision"]`,
	`metadata.annotations["deprecated.daemonset.template.generation"]`,
	`metadata.annotations["batch.kubernetes.io/job-tracking"]`,
	`metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`,
	`metadata.annotations["` + ContestedAnnotation + `"]`,
	`metadata.labels["` + BypassLabel + `"]`,
	`spec.volumes[name=kube-api-access-*]`,
	`spec.containers[*].volumeMounts[name=kube-api-access-*]`,
	`spec.initContainers[*].volumeMounts[name=kube-api-access-*]`,
}

// assigned lists what the server chooses at creation. It is left out between
// objects with different UIDs, such as a Job and the Job that replaced it.
var assigned = []string{
	`metadata.labels.*controller-uid`,
	`spec.selector.matchLabels.*controller-uid`,
	`spec.template.metadata.labels.*controller-uid`,
	`spec.healthCheckNodePort`,
	`spec.ports[*].nodePort`,
}

// addresses are assigned too, unless the Service is headless. That is its owner's choice.
var addresses = []fieldpath.Path{fieldpath.Fields("spec", "clusterIP"), fieldpath.Fields("spec", "clusterIPs")}

func isHeadless(object map[string]any) bool { return fieldpath.Get(object, addresses[0]) == "None" }

var (
	managedPaths  = sync.OnceValue(func() []fieldpath.Path { return parseAll(managed) })
	assignedPaths = sync.OnceValue(func() []fieldpath.Path { return parseAll(assigned) })
)

func parseAll(texts []string) (paths []fieldpath.Path) {
	for _, text := range texts {
		paths = append(paths, fieldpath.MustParse(text))
	}
	return paths
}

func withoutManaged(object, other map[string]any) any {
	patterns := managedPaths()
	if own, others := uid(object), uid(other); own != "" && others != "" && own != others {
		patterns = slices.Concat(patterns, assignedPaths())
		if !isHeadless(object) && !isHeadless(other) {
			patterns = append(patterns, addresses...)
		}
	}
	var rest any = object
	for _, pattern := range patterns {
		rest, _ = without(rest, pattern)
	}
	if rest == nil {
		return map[string]any{}
	}
	return rest
}

func uid(object map[string]any) string {
	metadata, _ := object["metadata"].(map[string]any)
	id, _ := metadata["uid"].(string)
	return id
}

// without copies as much of value as it takes to leave out what the pattern
// names, along with any map or list that this empties.
func without(value any, pattern fieldpath.Path) (rest any, found bool) {
	if len(pattern) == 0 {
		return nil, true
	}
	switch value := value.(type) {
	case map[string]any:
		var kept map[string]any
		for name, child := range value {
			if pattern[0].Kind != fieldpath.FieldStep || !fieldpath.Glob(pattern[0].Name, name) {
				continue
			}
			if child, hit := without(child, pattern[1:]); hit {
				if !found {
					kept, found = maps.Clone(value), true
				}
				if kept[name] = child; child == nil {
					delete(kept, name)
				}
			}
		}
		if len(kept) > 0 {
			return kept, true
		}
	case []any:
		var kept []any
		for i, item := range value {
			hit := false
			if pattern[0].Selects(item, i) {
				item, hit = without(item, pattern[1:])
			}
			if found = found || hit; item != nil {
				kept = append(kept, item)
			}
		}
		if found && len(kept) > 0 {
			return kept, true
		}
	}
	if found {
		return nil, true
	}
	return value, false
}
