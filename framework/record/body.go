package record

import (
	"bytes"
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// JSON is an object or a patch as text, which takes a tenth of the memory of maps. It may be invalid, if the tool sent it so.
type JSON []byte

// ToJSON encodes what was decoded from JSON or YAML.
func ToJSON(value any) JSON {
	text, _ := json.Marshal(value)
	return text
}

// Object decodes the text. It is nil unless that is an object.
func (j JSON) Object() (object map[string]any) {
	_ = kubejson.Unmarshal(j, &object)
	return object
}

func (j JSON) String() string { return string(j) }

// MarshalJSON writes valid JSON as it is. Invalid JSON, and a JSON string, are quoted.
func (j JSON) MarshalJSON() ([]byte, error) {
	if json.Valid(j) && !bytes.HasPrefix(bytes.TrimSpace(j), []byte(`"`)) {
		return j, nil
	}
	return json.Marshal(string(j))
}

// UnmarshalJSON undoes MarshalJSON.
func (j *JSON) UnmarshalJSON(text []byte) error {
	var quoted string
	if text[0] == '"' && json.Unmarshal(text, &quoted) == nil {
		text = []byte(quoted)
	}
	*j = bytes.Clone(text)
	return nil
}

// Meta is what tells an object and its revisions apart.
type Meta struct {
	Name              string                  `json:"name,omitempty"`
	GenerateName      string                  `json:"generateName,omitempty"`
	Namespace         string                  `json:"namespace,omitempty"`
	ResourceVersion   string                  `json:"resourceVersion,omitempty"`
	DeletionTimestamp string                  `json:"deletionTimestamp,omitempty"`
	Finalizers        []string                `json:"finalizers,omitempty"`
	OwnerReferences   []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// MetaOf reads only the metadata of an object in JSON. What cannot be read is left empty.
func MetaOf(object []byte) Meta {
	var partial struct{ Metadata Meta }
	_ = json.Unmarshal(object, &partial)
	return partial.Metadata
}

// KindOf reads only the kind of an object in JSON.
func KindOf(object []byte) string {
	var partial metav1.TypeMeta
	_ = json.Unmarshal(object, &partial)
	return partial.Kind
}

// VersionNumber orders resource versions, as kube-apiserver numbers them.
func VersionNumber(resourceVersion string) uint64 {
	number, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return number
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
func (r *Request) SetStored(stored Meta) {
	if r.Verb == "deletecollection" {
		return // The answer is a list.
	}
	r.ResourceVersion = stored.ResourceVersion
	if r.Verb == "create" && r.Subresource == "" && stored.Name != "" {
		r.Name = stored.Name
	}
}
