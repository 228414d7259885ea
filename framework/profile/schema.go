package profile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/docs/schemas"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// schema gives the profile's schema both as data, for its messages, and compiled.
var schema = sync.OnceValues(func() (map[string]any, *jsonschema.Schema) {
	const name = "profile.json"
	compiler := jsonschema.NewCompiler()
	data, err := jsonschema.UnmarshalJSON(strings.NewReader(schemas.Profile))
	if err := errors.Join(err, compiler.AddResource(name, data)); err != nil {
		panic(err)
	}
	return data.(map[string]any), compiler.MustCompile(name)
})

// fitsSchema applies the rules that concern one value: choices, ranges, lengths and keys that must be there.
func (v *validator) fitsSchema() {
	_, compiled := schema()
	if invalid, found := errors.AsType[*jsonschema.ValidationError](compiled.Validate(asData(reflect.ValueOf(v.Profile)))); found {
		v.brokenRules(invalid)
	}
}

func (v *validator) brokenRules(broken *jsonschema.ValidationError) {
	for _, cause := range broken.Causes {
		v.brokenRules(cause)
	}
	if len(broken.Causes) > 0 || v.full() {
		return
	}
	at := place(broken.InstanceLocation)
	data, _ := schema()
	_, pointer, _ := strings.Cut(broken.SchemaURL, "#")
	rule := strings.Split(pointer, "/")[1:]
	text := func(path ...string) string {
		found, _, _ := unstructured.NestedString(data, slices.Concat(rule, path)...)
		return found
	}
	switch fault := broken.ErrorKind.(type) {
	case *kind.Enum:
		var choices []string
		for _, choice := range fault.Want {
			choices = append(choices, fmt.Sprint(choice))
		}
		v.oneOf(at, text("title"), fmt.Sprint(fault.Got), choices)
	case *kind.Required:
		for _, key := range fault.Missing {
			v.fault(at, "%s", cmp.Or(text("properties", key, "errorMessage"), text("errorMessage"), key+" is missing"))
		}
	default:
		v.fault(at, "%s", cmp.Or(text("errorMessage"), broken.Error()))
	}
}

// asData gives a decoded value as a validator takes it. A key with an empty value counts as left out, as it does in a run.
func asData(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Pointer:
		return asData(value.Elem())
	case reflect.String:
		return value.String()
	case reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = asData(value.Index(i))
		}
		return items
	case reflect.Map:
		entries := map[string]any{}
		for key, entry := range value.Seq2() {
			entries[key.String()] = asData(entry)
		}
		return entries
	case reflect.Struct:
		fields := map[string]any{}
		for key, field := range yamlfile.Keys(value.Type()) {
			if field := value.FieldByIndex(field.Index); !field.IsZero() {
				fields[key] = asData(field)
			}
		}
		return fields
	}
	return value.Interface()
}
