package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A fieldKey is a catalogue.Field's Kind and Path.
type fieldKey struct{ kind, path string }

func keyOf(kind fixtures.Kind, absolute fieldpath.Path) (key fieldKey) {
	key.kind, key.path = kind.CatalogueKey(absolute)
	return key
}

func (k fieldKey) String() string { return strings.TrimSpace(k.kind + " " + k.path) }

type fieldShape struct {
	leaf     bool
	listKeys []string
}

// A fieldSchema has the fields beneath the pod's spec and the other kinds' specs.
type fieldSchema map[fieldKey]fieldShape

// along lists the fields at and above a path, nearest first.
func (s fieldSchema) along(kind fixtures.Kind, absolute fieldpath.Path) (keys []fieldKey) {
	for end := len(absolute); end > 0; end-- {
		key := keyOf(kind, absolute[:end])
		if _, found := s[key]; found {
			keys = append(keys, key)
		}
	}
	return keys
}

// openAPIType is what we need of a schema object in OpenAPI v2.
type openAPIType struct {
	Ref        string                    `json:"$ref"`
	Items      *openAPIType              `json:"items"`
	Properties map[string]openAPIType    `json:"properties"`
	Kinds      []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	ListType   string                    `json:"x-kubernetes-list-type"`
	MapKeys    []string                  `json:"x-kubernetes-list-map-keys"`
	MergeKey   string                    `json:"x-kubernetes-patch-merge-key"`
}

// listKeys follows server-side apply: a list type wins over a merge key.
func (t openAPIType) listKeys() []string {
	if t.ListType == "" && t.MergeKey != "" {
		return []string{t.MergeKey}
	}
	return t.MapKeys
}

type openAPI struct {
	Definitions map[string]openAPIType `json:"definitions"`
}

func (s *session) readSchema(ctx context.Context) (fieldSchema, error) {
	body, err := s.discovery.RESTClient().Get().AbsPath("/openapi/v2").SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("OpenAPI: %w", err)
	}
	var document openAPI
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("OpenAPI: %w", err)
	}
	fields := fieldSchema{}
	for _, kind := range fixtures.Kinds() {
		for _, definition := range document.Definitions {
			if slices.Contains(definition.Kinds, kind.GVK) {
				document.collect(fields, kind, fieldpath.Fields("spec"), document.resolve(definition.Properties["spec"]))
			}
		}
	}
	return fields, nil
}

func (d openAPI) resolve(t openAPIType) openAPIType {
	if name, isRef := strings.CutPrefix(t.Ref, "#/definitions/"); isRef {
		return d.Definitions[name]
	}
	return t
}

func (d openAPI) collect(fields fieldSchema, kind fixtures.Kind, parentPath fieldpath.Path, parent openAPIType) {
	for name, property := range parent.Properties {
		path := parentPath.With(fieldpath.Field(name))
		// The pod's fields are listed once, from Pod.
		if len(kind.PodPath) > 0 && path.HasPrefix(kind.PodPath) {
			continue
		}
		inner, innerPath := d.resolve(property), path
		if property.Items != nil {
			inner, innerPath = d.resolve(*property.Items), path.With(fieldpath.Step{Kind: fieldpath.AnyStep})
		}
		fields[keyOf(kind, path)] = fieldShape{leaf: len(inner.Properties) == 0, listKeys: property.listKeys()}
		d.collect(fields, kind, innerPath, inner)
	}
}
