package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// podKey stands for the pod or pod template, at the start of a path.
const podKey = "pod"

// A shape is the fields that a value can have, with a list's item under
// itemKey. Anything may lie beneath an empty one.
type shape map[string]shape

const itemKey = "[*]"

func keyOf(step fieldpath.Step) string {
	if step.Kind == fieldpath.FieldStep {
		return step.Name
	}
	return itemKey
}

func (s shape) add(path fieldpath.Path) shape {
	for _, step := range path {
		if s[keyOf(step)] == nil {
			s[keyOf(step)] = shape{}
		}
		s = s[keyOf(step)]
	}
	return s
}

// shapes holds the fields that each kind can have. Any path in a status is allowed, since existing profiles may name one.
var shapes = sync.OnceValue(func() map[string]shape {
	metadata := shape{}
	for name := range strings.FieldsSeq(`annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp
		finalizers generateName generation labels managedFields name namespace ownerReferences resourceVersion uid`) {
		metadata[name] = shape{}
	}
	byKind := map[string]shape{"": {}}
	for _, kind := range fixtures.Kinds() {
		byKind[kind.Name] = shape{"apiVersion": {}, "kind": {}, "status": {}}
	}
	for _, field := range catalogue.Fields() {
		if path := fieldpath.MustParse(field.Path); !fixtures.InStatus(path) {
			byKind[field.Kind].add(path)
		}
	}
	pod := byKind[""][podKey]
	pod["metadata"] = metadata
	for _, kind := range fixtures.Kinds() {
		root := byKind[kind.Name]
		root["metadata"] = metadata
		if kind.HasPod {
			maps.Copy(root.add(kind.PodPath), pod)
			root[podKey] = pod
		}
	}
	return byKind
})

// follow returns how many steps of the path exist, and the shape at which it got stuck.
func (s shape) follow(path fieldpath.Path) (int, shape) {
	for i, step := range path {
		if len(s) == 0 {
			break
		}
		if step.Kind == fieldpath.FieldStep && strings.Contains(step.Name, "*") {
			for key, below := range s {
				if key == itemKey || !fieldpath.Glob(step.Name, key) {
					continue
				}
				if steps, _ := below.follow(path[i+1:]); steps == len(path)-i-1 {
					return len(path), nil
				}
			}
			return i, s
		}
		below, found := s[keyOf(step)]
		if !found {
			return i, s
		}
		s = below
	}
	return len(path), nil
}

// checkPath refuses a path that none of the kinds can have, since it would silently match nothing.
func checkPath(path fieldpath.Path, kinds []fixtures.Kind) error {
	furthest, stuck := -1, shape{}
	for _, kind := range kinds {
		if steps, at := shapes()[kind.Name].follow(path); steps > furthest {
			furthest, stuck = steps, at
		}
	}
	if furthest < 0 || furthest == len(path) {
		return nil
	}
	parent, step := path[:furthest].String(), path[furthest]
	inPod := fieldpath.Fields(podKey).With(path...)
	if steps, _ := shapes()[""].follow(inPod); steps == len(inPod) {
		return fmt.Errorf("%s is a field of the pod; did you mean %s?", path, inPod)
	}
	switch {
	case furthest == 0 && step.Name == podKey:
		return fmt.Errorf("%s: %s has no pod", path, describeKinds(kinds))
	case furthest == 0:
		return fmt.Errorf("%s: a path starts with pod, container, metadata or spec", path)
	case stuck[itemKey] != nil:
		return fmt.Errorf("%s: %s is a list; choose its items with [*] or [key=value]", path, parent)
	case step.Kind != fieldpath.FieldStep:
		return fmt.Errorf("%s: %s is not a list", path, parent)
	default:
		return fmt.Errorf("%s: %s has no field %q in %s%s", path, parent, step.Name,
			describeKinds(kinds), yamlfile.Suggest(step.Name, slices.Sorted(maps.Keys(stuck))))
	}
}

func describeKinds(kinds []fixtures.Kind) string {
	if len(kinds) >= len(fixtures.Workloads()) {
		return "any kind"
	}
	return "a " + strings.Join(kindNames(kinds), " or ")
}
