package record

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// Renaming a field in Go must not change the files that users have saved.
func TestEverySavedFieldHasItsJSONNameSpelledOut(t *testing.T) {
	isChecked := map[reflect.Type]bool{}
	var check func(reflect.Type)
	check = func(saved reflect.Type) {
		switch saved.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			check(saved.Elem())
			return
		}
		isOurs := strings.HasPrefix(saved.PkgPath(), "github.com/kubeskew/")
		if saved.Kind() != reflect.Struct || !isOurs || isChecked[saved] {
			return
		}
		isChecked[saved] = true
		for field := range saved.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" && field.IsExported() && !field.Anonymous {
				t.Errorf("%s.%s has no JSON name", saved, field.Name)
			}
			if field.IsExported() && !writesItself(field.Type) {
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[Header]())
	check(reflect.TypeFor[Event]())
	NewWithT(t).Expect(isChecked).To(HaveKey(reflect.TypeFor[Admission]()))
}

func writesItself(saved reflect.Type) bool {
	if saved.Implements(reflect.TypeFor[json.Marshaler]()) || saved.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return true
	}
	return saved.Kind() == reflect.Slice && writesItself(saved.Elem())
}
