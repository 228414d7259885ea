// Package replay works out what a write asked for, before the server defaulted, pruned or refused it.
package replay

import (
	"cmp"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/framework/record"
)

// Request returns the object that a write would make of stored.
func Request(stored map[string]any, request *record.Request) (map[string]any, error) {
	switch {
	case len(request.Body) == 0:
		return nil, errors.New("the request's body was not recorded")
	case request.Verb != "patch":
		return decode(request.Body)
	case stored == nil && request.PatchType == types.ApplyPatchType:
		return decode(request.Body)
	case stored == nil:
		return nil, errors.New("the patched object was not seen")
	}
	// The type is empty if the audit log could not tell a merge patch from a strategic one. Assume strategic.
	return patch(stored, cmp.Or(request.PatchType, types.StrategicMergePatchType), request.Body)
}

// Admission applies a webhook's patch to the object that it was sent. If that object was not recorded, it uses shown.
func Admission(shown map[string]any, admission *record.Admission) (map[string]any, error) {
	if admission.Object != nil {
		var err error
		if shown, err = decode(admission.Object); err != nil {
			return nil, err
		}
	}
	if len(admission.Patch) == 0 {
		return shown, nil
	}
	return patch(shown, types.JSONPatchType, admission.Patch)
}

func patch(object map[string]any, kind types.PatchType, body []byte) (map[string]any, error) {
	if kind == types.StrategicMergePatchType || kind == types.ApplyPatchType {
		return mergeByKeys(object, body)
	}
	document, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	if kind == types.MergePatchType {
		document, err = jsonpatch.MergePatch(document, body)
	} else {
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(body); err == nil {
			document, err = operations.Apply(document)
		}
	}
	if err != nil {
		return nil, err
	}
	return decode(document)
}

// mergeByKeys uses the typed kind only for its merge keys: the object stays untyped.
func mergeByKeys(object map[string]any, body []byte) (merged map[string]any, err error) {
	// The library panics on a merge key whose value is a map or a list.
	defer func() {
		if cause := recover(); cause != nil {
			merged, err = nil, fmt.Errorf("the patch cannot be merged: %v", cause)
		}
	}()
	changes, err := decode(body)
	if err != nil {
		return nil, err
	}
	typed, err := scheme.Scheme.New((&unstructured.Unstructured{Object: object}).GroupVersionKind())
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergeMapPatch(runtime.DeepCopyJSON(object), changes, typed)
}

func decode(document []byte) (object map[string]any, err error) {
	if document, err = yaml.ToJSON(document); err == nil {
		err = json.Unmarshal(document, &object)
	}
	return object, err
}
