// Package plant puts a field that no Kubernetes version has into what a tool
// reads, and takes it out of what the tool writes.
package plant

import (
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// The unknown field, and its value wherever it is planted.
const (
	Name  = "kubeskewFutureField"
	Value = "planted"
)

// A list has the field planted in each of its items.
type list struct {
	name, key string
	inner     []list
}

var (
	containerLists = []list{{name: "env", key: "name"}, {name: "volumeMounts", key: "mountPath"}}
	podLists       = []list{
		{name: "containers", key: "name", inner: containerLists},
		{name: "initContainers", key: "name", inner: containerLists},
		{name: "volumes", key: "name"},
	}
)

// Into plants the field in the status and in every pod spec of an object, and returns where.
// A pod spec is known by its list of named containers, so custom resources
// and list items without a kind are treated like the built-in workloads.
// An object with no pod gets it at the top of its spec, and in each list item there.
// Equal objects get equal paths, in the same order.
func Into(object map[string]any) []fieldpath.Path {
	var planted []fieldpath.Path
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if name != "metadata" && name != "status" {
			planted = search(object[name], fieldpath.Fields(name), planted)
		}
	}
	if planted == nil {
		planted = markSpec(object)
	}
	if status, isMap := object["status"].(map[string]any); isMap {
		planted = mark(status, fieldpath.Fields("status"), nil, planted)
	}
	return planted
}

// markSpec plants at the top of the spec and in each list item.
// It skips other maps: without a schema, they cannot be told from labels.
func markSpec(object map[string]any) (planted []fieldpath.Path) {
	top, at := object, fieldpath.Path{}
	if spec, isMap := object["spec"].(map[string]any); isMap {
		top, at = spec, fieldpath.Fields("spec")
	}
	fieldpath.Walk(fieldpath.Match{Path: at, Value: top}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		path := place.Path
		if len(path) == 1 && (path[0].Name == "metadata" || path[0].Name == "status") {
			return false
		}
		fields, isMap := place.Value.(map[string]any)
		if isMap && (len(path) == len(at) || path[len(path)-1].Kind == fieldpath.IndexStep) {
			planted = mark(fields, path, nil, planted)
		}
		return true
	})
	return planted
}

func search(value any, path fieldpath.Path, planted []fieldpath.Path) []fieldpath.Path {
	byName := func(fieldpath.Path) []string { return []string{"name"} }
	fieldpath.Walk(fieldpath.Match{Path: path, Value: value}, byName, func(place fieldpath.Match) bool {
		fields, _ := place.Value.(map[string]any)
		if !isPodSpec(fields) {
			return true
		}
		planted = mark(fields, place.Path, podLists, planted)
		return false
	})
	return planted
}

func isPodSpec(fields map[string]any) bool {
	containers, _ := fields["containers"].([]any)
	for _, item := range containers {
		container, _ := item.(map[string]any)
		if _, named := container["name"].(string); !named {
			return false
		}
	}
	return len(containers) > 0
}

func mark(fields map[string]any, path fieldpath.Path, lists []list, planted []fieldpath.Path) []fieldpath.Path {
	fields[Name] = Value
	planted = append(planted, path.With(fieldpath.Field(Name)))
	for _, list := range lists {
		items, _ := fields[list.name].([]any)
		for i, item := range items {
			if item, isMap := item.(map[string]any); isMap {
				step := fieldpath.ItemStep([]string{list.key}, item, i)
				planted = mark(item, path.With(fieldpath.Field(list.name), step), list.inner, planted)
			}
		}
	}
	return planted
}

// Strip removes the field, in place, from a value and all beneath it.
func Strip(value any) {
	fieldpath.Walk(fieldpath.Match{Value: value}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		fields, _ := place.Value.(map[string]any)
		delete(fields, Name)
		return true
	})
}
