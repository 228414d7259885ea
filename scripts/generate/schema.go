package main

import (
	"context"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/fixtures/openapi"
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

// A fieldSchema has the fields beneath the pod's spec, and beneath each kind's own spec and status.
type fieldSchema map[fieldKey]fieldShape

func (s fieldSchema) has(key fieldKey) bool {
	_, found := s[key]
	return found
}

// along lists the fields at and above a path, nearest first.
func (s fieldSchema) along(kind fixtures.Kind, absolute fieldpath.Path) (keys []fieldKey) {
	for end := len(absolute); end > 0; end-- {
		if key := keyOf(kind, absolute[:end]); s.has(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *session) readSchema(ctx context.Context) (fieldSchema, error) {
	document, err := openapi.Read(ctx, s.discovery.RESTClient())
	fields := fieldSchema{}
	for _, kind := range fixtures.Kinds() {
		root, _ := document.Of(kind.GVK)
		for _, field := range document.Fields(root) {
			if kind.Catalogues(field.Path) {
				fields[keyOf(kind, field.Path)] = fieldShape{field.Leaf, field.ListKeys}
			}
		}
	}
	return fields, err
}
