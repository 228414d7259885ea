// Package manifest reads and writes Kubernetes objects, untyped, as kubectl would take them.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// MaxSize limits one file or stream of manifests.
const MaxSize = 32 << 20

// document is one top-level value of a file.
type document struct {
	line  int
	value any
}

// Decode reads YAML documents or a stream of JSON values. Lists are opened.
func Decode(name string, r io.Reader) ([]*unstructured.Unstructured, error) {
	return decode(name, r, false)
}

// decode may pass over documents that are no Kubernetes objects at all.
func decode(name string, r io.Reader, skipOthers bool) ([]*unstructured.Unstructured, error) {
	data, err := yamlfile.ReadAll(name, r, MaxSize)
	if err != nil {
		return nil, err
	}
	text, err := yamlfile.Text(name, data)
	if err != nil {
		return nil, err
	}
	if err := yamlfile.CheckEntries(name, text); err != nil {
		return nil, err
	}
	documents, isJSON := jsonDocuments(text)
	if !isJSON {
		if documents, err = yamlDocuments(name, text); err != nil {
			return nil, err
		}
	}
	var objects []*unstructured.Unstructured
	for _, d := range documents {
		if skipOthers && !claimsToBeObject(d.value) {
			continue
		}
		if nestsDeeper(d.value, yamlfile.MaxDepth) {
			err = fmt.Errorf("nested deeper than the limit of %d levels", yamlfile.MaxDepth)
		} else {
			objects, err = appendObjects(objects, d.value)
		}
		if err != nil {
			return nil, &yamlfile.Error{File: name, Line: d.line, Message: err.Error()}
		}
	}
	return objects, nil
}

// jsonDocuments reads what `kubectl -o json` prints for several objects, which is not YAML.
func jsonDocuments(text []byte) (documents []document, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	line, counted := 1, 0
	for {
		var raw json.RawMessage
		var value any
		if err := decoder.Decode(&raw); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		if kjson.Unmarshal(raw, &value) != nil {
			return nil, false
		}
		start := int(decoder.InputOffset()) - len(raw)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		if value != nil {
			documents = append(documents, document{line, value})
		}
	}
}

func yamlDocuments(name string, text []byte) ([]document, error) {
	parsed, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	documents := make([]document, len(parsed))
	for i, d := range parsed {
		documents[i].line = d.Line(nil)
		if documents[i].value, err = d.Value(); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func nestsDeeper(value any, levels int) (deeper bool) {
	fieldpath.Walk(fieldpath.Match{Value: value}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		deeper = deeper || len(place.Path) > levels
		return !deeper
	})
	return deeper
}

// claimsToBeObject tells a manifest, even a faulty one, from a chart's values or a JSON patch.
func claimsToBeObject(value any) bool {
	if items, isList := value.([]any); isList && len(items) > 0 {
		value = items[0]
	}
	fields, _ := value.(map[string]any)
	group, _ := fields["apiVersion"].(string)
	return fields["kind"] != nil && (group != "" || fields["metadata"] != nil) && !strings.HasPrefix(group, "kustomize.config.k8s.io/")
}

func appendObjects(objects []*unstructured.Unstructured, value any) (_ []*unstructured.Unstructured, err error) {
	items, isList := value.([]any)
	fields, isMap := value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if _, hasItems := fields["items"]; hasItems && strings.HasSuffix(object.GetKind(), "List") {
		items, isList = listItems(object), true
	}
	switch {
	case isList:
		for i, item := range items {
			if objects, err = appendObjects(objects, item); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return objects, nil
	case !isMap:
		return nil, fmt.Errorf("expected a Kubernetes object, found %.60q", fmt.Sprint(value))
	case object.GetKind() == "":
		return nil, errors.New("the object has no kind")
	case object.GetAPIVersion() == "":
		return nil, fmt.Errorf("the %.60q has no apiVersion", object.GetKind())
	}
	return append(objects, object), nil
}

// listItems fills in the type, which the server leaves out of the items of a DeploymentList.
func listItems(list *unstructured.Unstructured) []any {
	items, _ := list.Object["items"].([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap && fields["kind"] == nil {
			fields["apiVersion"], fields["kind"] = list.GetAPIVersion(), strings.TrimSuffix(list.GetKind(), "List")
		}
	}
	return items
}

// Encode writes objects as YAML documents.
func Encode(objects ...*unstructured.Unstructured) ([]byte, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
