// Package diff compares untyped Kubernetes objects, matching list items by their keys.
package diff

import (
	"maps"
	"reflect"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// Type is what happened to a value.
type Type string

// The types of change.
const (
	Removed Type = "removed"
	Changed Type = "changed"
	Added   Type = "added"
	// Moved is an original item that is out of order, in a list whose order has meaning.
	Moved Type = "moved"
)

// A Change is one difference, at the topmost path that has it. An index in
// the path is that of the earlier object, except for an added item.
type Change struct {
	Type          Type
	Path          fieldpath.Path
	Before, After any
}

// Objects lists the changes from before to after, except in fields that the server manages.
func Objects(before, after map[string]any, keys fieldpath.ListKeys) []Change {
	c := comparison{keys: keys}
	c.values(nil, withoutManaged(before, after), withoutManaged(after, before))
	return c.changes
}

// Status lists the changes to the status, which Objects leaves out.
func Status(before, after map[string]any, keys fieldpath.ListKeys) []Change {
	c := comparison{keys: keys}
	c.values(fieldpath.Fields("status"), before["status"], after["status"])
	return c.changes
}

// Leaves splits an addition or a removal into one for each leaf.
func (c Change) Leaves(keys fieldpath.ListKeys) []Change {
	var leaves []Change
	switch c.Type {
	case Removed:
		for _, leaf := range fieldpath.Leaves(fieldpath.Match{Path: c.Path, Value: c.Before}, keys) {
			leaves = append(leaves, Change{Type: Removed, Path: leaf.Path, Before: leaf.Value})
		}
	case Added:
		for _, leaf := range fieldpath.Leaves(fieldpath.Match{Path: c.Path, Value: c.After}, keys) {
			leaves = append(leaves, Change{Type: Added, Path: leaf.Path, After: leaf.Value})
		}
	default:
		return []Change{c}
	}
	return leaves
}

type comparison struct {
	keys    fieldpath.ListKeys
	changes []Change
}

// add copies the path, since the walk reuses its array.
func (c *comparison) add(kind Type, path fieldpath.Path, before, after any) {
	c.changes = append(c.changes, Change{kind, slices.Clone(path), before, after})
}

func (c *comparison) values(path fieldpath.Path, before, after any) {
	if Equal(before, after) {
		return
	}
	beforeMap, wasMap := before.(map[string]any)
	afterMap, isMap := after.(map[string]any)
	beforeList, wasList := before.([]any)
	afterList, isList := after.([]any)
	switch {
	case after == nil:
		c.add(Removed, path, before, nil)
	case before == nil:
		c.add(Added, path, nil, after)
	case wasMap && isMap:
		beforeMap, afterMap = withoutAlias(path, beforeMap), withoutAlias(path, afterMap)
		names := slices.AppendSeq(slices.Collect(maps.Keys(beforeMap)), maps.Keys(afterMap))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			c.values(append(path, fieldpath.Field(name)), beforeMap[name], afterMap[name])
		}
	case wasList && isList:
		c.lists(path, beforeList, afterList)
	case !sameAmount(path, before, after):
		c.add(Changed, path, before, after)
	}
}

// Equal compares untyped values. 1 equals 1.0, as they do in JSON.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		return isMap && maps.EqualFunc(a, b, Equal)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, Equal)
	case string:
		return a == b
	case int64:
		return a == b || float64(a) == b
	case float64:
		whole, isWhole := b.(int64)
		return a == b || isWhole && float64(whole) == a
	}
	return reflect.DeepEqual(a, b)
}
