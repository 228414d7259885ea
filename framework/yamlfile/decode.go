package yamlfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Shorthand is a struct that may also be written as one string.
type Shorthand interface{ SetShorthand(text string) }

// Decode reads a file's one document into a struct, by its yaml tags. Unknown
// and repeated keys are errors. A string field gets the text as written, so an
// unquoted 1.30 stays "1.30".
func Decode(name string, data []byte, into any) error {
	document, err := ParseOne(name, data)
	if err != nil {
		return err
	}
	return document.Decode(into)
}

// ParseOne is the first half of Decode, for callers that need line numbers for errors of their own.
func ParseOne(name string, data []byte) (Document, error) {
	if len(data) > MaxSize {
		return Document{}, tooLarge(name, MaxSize)
	}
	text, err := Text(name, data)
	if err != nil {
		return Document{}, err
	}
	documents, err := Parse(name, text)
	switch {
	case err != nil:
		return Document{}, err
	case len(documents) == 0:
		return Document{}, &Error{File: name, Message: "the file is empty"}
	case len(documents) > 1:
		return Document{}, documents[1].Errorf(nil, "a second document starts here; this file takes one")
	}
	return documents[0], nil
}

// Decode fills the value that into points at.
func (d Document) Decode(into any) error {
	return decoder{Document: d, strict: true}.decode(d.root, reflect.ValueOf(into).Elem(), "the file")
}

// decoder stands in for Node.Decode, which ignores unknown keys, speaks of Go
// types, and takes quadratic time over a large map.
type decoder struct {
	Document
	strict bool
}

func (d decoder) decode(node *yaml.Node, into reflect.Value, what string) error {
	if node = followAlias(node); isNull(node) {
		into.SetZero()
		return nil
	}
	if target, ok := into.Addr().Interface().(Shorthand); ok && node.Kind == yaml.ScalarNode {
		target.SetShorthand(node.Value)
		return nil
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(node, into.Elem(), what)
	case reflect.Interface:
		value, err := d.untyped(node)
		into.Set(reflect.ValueOf(&value).Elem())
		return err
	case reflect.Slice:
		return d.decodeList(node, into, what)
	case reflect.Map, reflect.Struct:
		return d.decodeMap(node, into, what)
	default:
		return d.decodeScalar(node, into, what)
	}
}

func (d decoder) decodeScalar(node *yaml.Node, into reflect.Value, what string) error {
	wanted := "a whole number"
	switch into.Kind() {
	case reflect.String:
		if node.Kind == yaml.ScalarNode {
			into.SetString(node.Value)
			return nil
		}
		wanted = "text"
	case reflect.Bool:
		wanted = "true or false"
	}
	if node.Kind != yaml.ScalarNode || into.CanInt() && node.ShortTag() != "!!int" || node.Decode(into.Addr().Interface()) != nil {
		return d.errorAt(node, "%s must be %s, not %s", what, wanted, describe(node))
	}
	return nil
}

func (d decoder) decodeList(node *yaml.Node, into reflect.Value, what string) error {
	if node.Kind != yaml.SequenceNode {
		return d.errorAt(node, `%s must be a list, not %s; write [a, b], or start each item with "- "`, what, describe(node))
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if isNull(followAlias(item)) {
			return d.errorAt(item, "an item of %s is empty; remove it, or quote it", what)
		}
		if err := d.decode(item, into.Index(i), "an item of "+what); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) decodeMap(node *yaml.Node, into reflect.Value, what string) error {
	if node.Kind != yaml.MappingNode {
		return d.errorAt(node, "%s must be a map of key: value, not %s", what, describe(node))
	}
	if into.Kind() == reflect.Struct {
		keys := Keys(into.Type())
		return d.each(node, func(key, value *yaml.Node) error {
			field, known := keys[key.Value]
			if !known {
				return d.errorAt(key, "unknown key %s in %s%s", describe(key), what, Suggest(key.Value, slices.Sorted(maps.Keys(keys))))
			}
			return d.decode(value, into.FieldByIndex(field.Index), key.Value)
		})
	}
	into.Set(reflect.MakeMap(into.Type()))
	return d.each(node, func(key, value *yaml.Node) error {
		item := reflect.New(into.Type().Elem()).Elem()
		err := d.decode(value, item, fmt.Sprintf("%s in %s", describe(key), what))
		into.SetMapIndex(reflect.ValueOf(key.Value).Convert(into.Type().Key()), item)
		return err
	})
}

func (d decoder) each(node *yaml.Node, visit func(key, value *yaml.Node) error) error {
	entries, err := d.entries(node)
	if err != nil {
		return err
	}
	lines := map[string]int{}
	for _, e := range entries {
		if d.strict && !e.merged {
			if first, repeated := lines[e.key.Value]; repeated {
				return d.errorAt(e.key, "the key %s is already on line %d", describe(e.key), first)
			}
			lines[e.key.Value] = e.key.Line
		}
		if err := visit(e.key, e.value); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) untyped(node *yaml.Node) (_ any, err error) {
	switch node = followAlias(node); node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		return fields, d.each(node, func(key, value *yaml.Node) (err error) {
			fields[key.Value], err = d.untyped(value)
			return err
		})
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = d.untyped(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return d.scalar(node)
	}
}

// Keys gives a struct's fields by their YAML keys, inline ones included.
func Keys(structType reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for field := range structType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if options == "inline" {
			for key, inner := range Keys(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				keys[key] = inner
			}
		} else if name != "" && name != "-" {
			keys[name] = field
		}
	}
	return keys
}
