package diff

import (
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// Apply makes the changes of one diff to another object. It returns a new object that shares the unchanged parts.
//
// The object may differ from the one that was diffed. So a value is changed or removed only if it is the
// change's Before, and an addition never overwrites. The order of items is left alone.
func Apply(object map[string]any, changes []Change) map[string]any {
	var value any = object
	// An index is that of the earlier object, so items are removed last, and from the back.
	for _, change := range changes {
		if change.Type == Changed {
			value = apply(value, change.Path, change)
		}
	}
	var addedItems []Change
	for _, change := range changes {
		if change.Type == Added && endsInIndex(change.Path) {
			addedItems = append(addedItems, change)
		} else if change.Type == Added {
			value = apply(value, change.Path, change)
		}
	}
	for _, change := range addedItems {
		value = apply(value, change.Path, change)
	}
	for _, change := range slices.Backward(changes) {
		if change.Type == Removed {
			value = apply(value, change.Path, change)
		}
	}
	applied, _ := value.(map[string]any)
	return applied
}

func endsInIndex(path fieldpath.Path) bool {
	return len(path) > 0 && path[len(path)-1].Kind == fieldpath.IndexStep
}

// apply returns value with the change made at a path beneath it. nil stands for no value.
func apply(value any, path fieldpath.Path, change Change) any {
	switch {
	case value == nil && change.Type != Added:
		return nil
	case len(path) == 0 && change.Type == Added:
		return add(value, change.After)
	case len(path) == 0 && !Equal(value, change.Before):
		return value
	case len(path) == 0:
		return change.After
	case path[0].Kind == fieldpath.FieldStep:
		return applyToField(value, path, change)
	}
	return applyToItem(value, path, change)
}

func applyToField(value any, path fieldpath.Path, change Change) any {
	old, isMap := value.(map[string]any)
	if !isMap && value != nil {
		return value
	}
	fields := make(map[string]any, len(old)+1)
	maps.Copy(fields, old)
	name := path[0].Name
	if fields[name] = apply(old[name], path[1:], change); fields[name] == nil {
		delete(fields, name)
	}
	return fields
}

func applyToItem(value any, path fieldpath.Path, change Change) any {
	items, _ := value.([]any)
	if change.Type == Added && endsInIndex(path) && len(path) == 1 {
		return append(slices.Clip(items), change.After)
	}
	for i, item := range items {
		if !path[0].Selects(item, i) {
			continue
		}
		items = slices.Clone(items)
		if items[i] = apply(item, path[1:], change); items[i] == nil {
			return slices.Delete(items, i, i+1)
		}
		return items
	}
	newItem := path[0].NewItem(len(items))
	if change.Type != Added || newItem == nil {
		return value
	}
	return append(slices.Clip(items), add(apply(nil, path[1:], change), newItem))
}

// add gives value the fields of added that it lacks, at any depth.
func add(value, added any) any {
	fields, isMap := value.(map[string]any)
	addedFields, addsMap := added.(map[string]any)
	if value == nil {
		return added
	}
	if !isMap || !addsMap {
		return value
	}
	fields = maps.Clone(fields)
	for name, child := range addedFields {
		fields[name] = add(fields[name], child)
	}
	return fields
}
