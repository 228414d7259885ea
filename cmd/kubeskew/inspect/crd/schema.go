package crd

import (
	"maps"
	"slices"
)

// A Schema is an OpenAPI schema as a CRD has it. What is missing or malformed reads as nil.
type Schema map[string]any

func (s Schema) child(key string) Schema {
	fields, _ := s[key].(map[string]any)
	return fields
}

func (s Schema) text(key string) string {
	text, _ := s[key].(string)
	return text
}

// Names lists the fields of an object, sorted.
func (s Schema) Names() []string { return slices.Sorted(maps.Keys(s.child("properties"))) }

// Field is the schema of one field of an object.
func (s Schema) Field(name string) Schema { return s.child("properties").child(name) }

// Items is the schema of a list's items.
func (s Schema) Items() Schema { return s.child("items") }

// Values is the schema of a map's values.
func (s Schema) Values() Schema { return s.child("additionalProperties") }

// KeepsUnknown says that the server keeps the fields that the schema does not name.
// It prunes again inside those that it does name.
func (s Schema) KeepsUnknown() bool { return s["x-kubernetes-preserve-unknown-fields"] == true }

// isQuantity recognises what generators make of a quantity, or of a map of them.
func (s Schema) isQuantity() bool {
	return s["x-kubernetes-int-or-string"] == true || s.Values()["x-kubernetes-int-or-string"] == true
}

// refuses says that the value, or a list of it, is outside an enum.
func (s Schema) refuses(value string) bool {
	if items := s.Items(); items != nil {
		s = items
	}
	allowed, _ := s["enum"].([]any)
	return len(allowed) > 0 && !slices.Contains(allowed, any(value))
}
