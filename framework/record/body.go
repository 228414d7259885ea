package record

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// MetaOf reads only the metadata of an object in JSON. What cannot be read is left empty.
func MetaOf(object []byte) metav1.ObjectMeta {
	var partial metav1.PartialObjectMetadata
	_ = json.Unmarshal(object, &partial)
	return partial.ObjectMeta
}

// SetBody sets Body, and what follows from it. Verb and PatchType must be set.
func (r *Request) SetBody(body []byte) {
	r.Body = body
	switch {
	case r.Verb == "create", r.Verb == "update", r.PatchType == types.ApplyYAMLPatchType:
		r.Meta = MetaOf(body)
		if r.Name == "" {
			r.Name = r.Meta.Name
		}
	case r.Verb == "delete", r.Verb == "deletecollection":
		var options metav1.DeleteOptions
		if json.Unmarshal(body, &options) == nil && len(options.DryRun) > 0 {
			r.DryRun = true
		}
	}
}

// SetStored takes note of the object that a successful write was answered with.
func (r *Request) SetStored(stored metav1.ObjectMeta) {
	if r.Verb == "deletecollection" {
		return // The answer is a list.
	}
	r.ResourceVersion = stored.ResourceVersion
	if r.Verb == "create" && r.Subresource == "" && stored.Name != "" {
		r.Name = stored.Name
	}
}
