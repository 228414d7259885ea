// Package replay works out what a write asked for, before the server defaulted, pruned or refused it.
package replay

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Request returns the object that a write would make of stored. listKeys are those of the object's kind.
func Request(stored map[string]any, request *record.Request, listKeys fieldpath.ListKeys) (map[string]any, error) {
	switch {
	case len(request.Body) == 0:
		return nil, errors.New("the request's body was not recorded")
	case request.Verb != "patch", stored == nil && request.PatchType == types.ApplyPatchType:
		return decode(request.Body)
	case stored == nil:
		return nil, errors.New("the patched object was not seen")
	case request.PatchType == types.JSONPatchType:
		return JSONPatch(stored, request.Body)
	case request.PatchType == types.MergePatchType:
		return mergePatch(stored, request.Body)
	}
	// The type is empty if the audit log could not tell a merge patch from a strategic one.
	patch, err := decode(request.Body)
	if err != nil {
		return nil, err
	}
	return Merge(stored, patch, listKeys)
}

// JSONPatch applies a JSON patch, such as a webhook's answer.
func JSONPatch(object map[string]any, patch []byte) (map[string]any, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	document, err := operations.Apply(record.ToJSON(object))
	if err != nil {
		return nil, err
	}
	return decode(document)
}

func mergePatch(object map[string]any, patch []byte) (map[string]any, error) {
	document, err := jsonpatch.MergePatch(record.ToJSON(object), patch)
	if err != nil {
		return nil, err
	}
	return decode(document)
}

// Merge applies a strategic merge patch, or what a server-side apply sets.
func Merge(object, patch map[string]any, listKeys fieldpath.ListKeys) (map[string]any, error) {
	typed, err := scheme.Scheme.New((&unstructured.Unstructured{Object: object}).GroupVersionKind())
	if runtime.IsNotRegisteredError(err) {
		merged, _ := mergeCustom(object, patch, nil, listKeys).(map[string]any)
		return merged, nil
	}
	if err != nil {
		return nil, err
	}
	return mergeBuiltIn(object, patch, typed)
}

// mergeCustom merges as the server does for a custom resource: maps by field, lists by their keys, and a list without keys not at all.
func mergeCustom(value, patch any, path fieldpath.Path, listKeys fieldpath.ListKeys) any {
	switch patch := patch.(type) {
	case map[string]any:
		old, _ := value.(map[string]any)
		merged := map[string]any{}
		maps.Copy(merged, old)
		for name, child := range patch {
			if merged[name] = mergeCustom(old[name], child, path.With(fieldpath.Field(name)), listKeys); child == nil {
				delete(merged, name)
			}
		}
		return merged
	case []any:
		keys := listKeys(path)
		if keys == nil {
			return patch
		}
		old, _ := value.([]any)
		merged := slices.Clone(old)
		for i, item := range patch {
			step := fieldpath.ItemStep(keys, item, i)
			at := slices.IndexFunc(merged, func(other any) bool { return step.Selects(other, -1) })
			if at < 0 {
				at, merged = len(merged), append(merged, nil)
			}
			merged[at] = mergeCustom(merged[at], item, path.With(step), listKeys)
		}
		return merged
	}
	return patch
}

// mergeBuiltIn uses the typed kind only for its merge keys: the object stays untyped.
func mergeBuiltIn(object, patch map[string]any, typed runtime.Object) (merged map[string]any, err error) {
	// The library panics on a merge key whose value is a map or a list.
	defer func() {
		if cause := recover(); cause != nil {
			merged, err = nil, fmt.Errorf("the patch cannot be merged: %v", cause)
		}
	}()
	return strategicpatch.StrategicMergeMapPatch(runtime.DeepCopyJSON(object), runtime.DeepCopyJSON(patch), typed)
}

func decode(document []byte) (object map[string]any, err error) {
	if document, err = yaml.ToJSON(document); err == nil {
		err = json.Unmarshal(document, &object)
	}
	return object, err
}
