package plant

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A Planter plants in the objects that have a marker in their name, or in their generateName while they have no name.
type Planter struct{ marker string }

// New returns a Planter, which is safe for concurrent use.
func New(marker string) *Planter { return &Planter{marker} }

// MaySelect is a quick test that spares most JSON from being parsed.
func (p *Planter) MaySelect(document []byte) bool { return bytes.Contains(document, []byte(p.marker)) }

// IntoJSON plants in one object. Anything that is not selected comes back as it is.
func (p *Planter) IntoJSON(document []byte) []byte {
	if !p.MaySelect(document) {
		return document
	}
	var head struct {
		Metadata struct{ Name, GenerateName string }
	}
	if json.Unmarshal(document, &head) != nil {
		return document
	}
	if !strings.Contains(cmp.Or(head.Metadata.Name, head.Metadata.GenerateName), p.marker) {
		return document
	}
	return edit(document, func(object map[string]any) map[string]any {
		Into(object)
		return object
	})
}

// StripJSON removes the field from an object, or from any patch but a JSON patch.
func StripJSON(document []byte) []byte {
	if !bytes.Contains(document, []byte(Name)) {
		return document
	}
	return edit(document, func(object map[string]any) map[string]any {
		Strip(object)
		return object
	})
}

// StripJSONPatch removes the operations that name the field, and the field
// from the values of the others.
func StripJSONPatch(patch []byte) []byte {
	if !bytes.Contains(patch, []byte(Name)) {
		return patch
	}
	return edit(patch, func(operations []map[string]any) []map[string]any {
		operations = slices.DeleteFunc(operations, func(operation map[string]any) bool {
			return namesField(operation["path"]) || namesField(operation["from"])
		})
		for _, operation := range operations {
			Strip(operation["value"])
		}
		return operations
	})
}

func namesField(pointer any) bool {
	text, _ := pointer.(string)
	return slices.Contains(strings.Split(text, "/"), Name)
}

// edit leaves a malformed document as it is, for its receiver to refuse.
func edit[T any](document []byte, change func(T) T) []byte {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var value T
	if decoder.Decode(&value) != nil || len(bytes.TrimSpace(document[decoder.InputOffset():])) > 0 {
		return document
	}
	edited, err := json.Marshal(change(value))
	if err != nil {
		return document
	}
	return edited
}
