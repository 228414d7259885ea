package yamlfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// A Document is one YAML document that is within the limits.
type Document struct {
	file string
	root *yaml.Node
}

// Root is the document's own tree, for a caller that rewrites it.
func (d Document) Root() *yaml.Node { return d.root }

// A Place leads from the top of a document to a value, by keys and list indexes.
type Place []string

// Key is the place of a map's value beneath p.
func (p Place) Key(key string) Place { return slices.Concat(p, Place{key}) }

// Item is the place of a list's item beneath p.
func (p Place) Item(index int) Place { return p.Key(strconv.Itoa(index)) }

// Line is the line of a place, or of the nearest one above it that the document has.
func (d Document) Line(place Place) int {
	if d.root == nil {
		return 0
	}
	node, line := d.root, d.root.Line
	for _, step := range place {
		node = followAlias(node)
		if node.Kind == yaml.SequenceNode {
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(node.Content) {
				break
			}
			node, line = node.Content[index], node.Content[index].Line
			continue
		}
		entries, _ := d.entries(node)
		slices.Reverse(entries)
		index := slices.IndexFunc(entries, func(e entry) bool { return e.key.Value == step })
		if index < 0 {
			break
		}
		node, line = entries[index].value, entries[index].key.Line
	}
	return line
}

// Errorf describes a fault at a place.
func (d Document) Errorf(place Place, format string, args ...any) error {
	return &Error{d.file, d.Line(place), fmt.Sprintf(format, args...)}
}

func (d Document) errorAt(node *yaml.Node, format string, args ...any) error {
	return &Error{d.file, node.Line, fmt.Sprintf(format, args...)}
}

// Value gives the document as kubectl reads it, in the value types of
// unstructured.Unstructured. Of a repeated key, the last counts.
func (d Document) Value() (any, error) { return decoder{Document: d}.untyped(d.root) }

type entry struct {
	key, value *yaml.Node
	// merged says that the entry came through <<, and may be overridden.
	merged bool
}

// entries lists a map, with the entries that others override first.
func (d Document) entries(node *yaml.Node) ([]entry, error) {
	if node.Kind != yaml.MappingNode {
		return nil, d.errorAt(node, "expected a map, found %s", describe(node))
	}
	var merged, own []entry
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := followAlias(pair[0]), followAlias(pair[1])
		if key.Kind != yaml.ScalarNode {
			return nil, d.errorAt(key, "a key must be text, not %s; quote a value that starts with {{", describe(key))
		}
		if key.Tag != "!!merge" {
			own = append(own, entry{key: key, value: value})
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range slices.Backward(sources) {
			entries, err := d.entries(followAlias(source))
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				merged = append(merged, entry{e.key, e.value, true})
			}
		}
	}
	return append(merged, own...), nil
}

// oldBooleans are the words that YAML 1.1, and so Kubernetes, also takes for true and false.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (d Document) scalar(node *yaml.Node) (any, error) {
	if truth, found := oldBooleans[node.Value]; found && node.Style == 0 {
		return truth, nil
	}
	if tag := node.ShortTag(); tag != "!!null" && tag != "!!bool" && tag != "!!int" && tag != "!!float" {
		return node.Value, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, d.errorAt(node, "%v", err)
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsInf(number, 0) || math.IsNaN(number) {
			return nil, d.errorAt(node, "%s is not a number that JSON has; quote it", node.Value)
		}
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return int64(number), nil
		}
	}
	return value, nil
}

func followAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a map"
	case yaml.SequenceNode:
		return "a list"
	default:
		return fmt.Sprintf("%.60q", node.Value)
	}
}
