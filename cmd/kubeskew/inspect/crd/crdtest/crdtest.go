// Package crdtest makes CRDs from the catalogue, as a generator would from some k8s.io/api.
package crdtest

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A Map is a schema, or some fields of one.
type Map = map[string]any

// Text is the schema of a string.
func Text() Map { return Map{"type": "string"} }

// Object is the schema of an object with these fields.
func Object(fields Map) Map { return Map{"type": "object", "properties": fields} }

// List is the schema of a list.
func List(items Map) Map { return Map{"type": "array", "items": items} }

// With adds keys to a schema.
func With(schema, more Map) Map {
	maps.Copy(schema, more)
	return schema
}

// Properties are the fields of the object at a path of a schema, to be changed in place.
func Properties(schema Map, path ...string) Map {
	for schema["items"] != nil {
		schema = schema["items"].(Map)
	}
	if fields := schema["properties"].(Map); len(path) > 0 {
		return Properties(fields[path[0]].(Map), path[1:]...)
	}
	return schema["properties"].(Map)
}

// Beneath lists the catalogue's fields under a part, such as "Service spec" or "pod.spec.containers[*]", by their paths from there.
func Beneath(part string) map[string]catalogue.Field {
	fields := map[string]catalogue.Field{}
	for _, field := range catalogue.Fields() {
		rest, found := strings.CutPrefix(strings.TrimSpace(field.Kind+" "+field.Path), part+".")
		if found && field.Value == "" && !strings.Contains(rest, "metadata") && !strings.Contains(rest, "ephemeralContainers") {
			fields[rest] = field
		}
	}
	return fields
}

// Generated is the schema that k8s.io/api v0.minor gives a part. Every plain value is a string or a quantity.
func Generated(minor int, part string) Map {
	root := Map{}
	for path, field := range Beneath(part) {
		if !field.KnownTo(minor) {
			continue
		}
		schema := root
		for _, step := range fieldpath.MustParse(path) {
			if step.Kind == fieldpath.FieldStep {
				schema["type"] = "object"
				schema = inner(inner(schema, "properties"), step.Name)
			} else {
				schema["type"] = "array"
				schema = inner(schema, "items")
			}
		}
		switch {
		case IsQuantities(path):
			With(schema, Map{"type": "object", "additionalProperties": Map{"x-kubernetes-int-or-string": true}})
		case strings.HasSuffix(path, "sizeLimit"):
			schema["x-kubernetes-int-or-string"] = true
		case field.Leaf:
			With(schema, Text())
		}
	}
	return root
}

// IsQuantities says that Generated makes the field a map.
func IsQuantities(path string) bool {
	return strings.HasSuffix(path, "limits") || strings.HasSuffix(path, "requests")
}

func inner(schema Map, key string) Map {
	if schema[key] == nil {
		schema[key] = Map{}
	}
	return schema[key].(Map)
}

// Template is the schema of a pod template.
func Template(minor int) Map {
	return Object(Map{"metadata": Map{"type": "object"}, "spec": Generated(minor, "pod.spec")})
}

// CRD defines a kind in example.com/v1 whose spec has this schema.
func CRD(kind string, spec Map) *unstructured.Unstructured {
	plural := strings.ToLower(kind) + "s"
	return &unstructured.Unstructured{Object: Map{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": Map{"name": plural + ".example.com"},
		"spec": Map{
			"group": "example.com", "scope": "Namespaced", "names": Map{"kind": kind, "plural": plural},
			"versions": []any{Map{"name": "v1", "served": true, "storage": true, "schema": Map{"openAPIV3Schema": Object(Map{"spec": spec})}}},
		},
	}}
}
