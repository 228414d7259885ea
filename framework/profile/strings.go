package profile

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// copyWith copies a value deeply, with each string replaced. A replacement
// that is not a string becomes text where the type demands one.
func copyWith(value reflect.Value, replace func(string) any) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	if value.IsZero() {
		return copied
	}
	switch value.Kind() {
	case reflect.String:
		copied.SetString(text(replace(value.String())))
	case reflect.Interface:
		if s, isString := value.Interface().(string); !isString {
			copied.Set(copyWith(value.Elem(), replace))
		} else if replaced := replace(s); replaced != nil {
			copied.Set(reflect.ValueOf(replaced))
		}
	case reflect.Pointer:
		copied.Set(copyWith(value.Elem(), replace).Addr())
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			copied.Index(i).Set(copyWith(value.Index(i), replace))
		}
	case reflect.Map:
		copied.Set(reflect.MakeMap(value.Type()))
		for _, key := range sortedKeys(value) {
			copied.SetMapIndex(copyWith(key, replace), copyWith(value.MapIndex(key), replace))
		}
	case reflect.Struct:
		copied.Set(value)
		for i := range value.NumField() {
			if copied.Field(i).CanSet() {
				copied.Field(i).Set(copyWith(value.Field(i), replace))
			}
		}
	default:
		copied.Set(value)
	}
	return copied
}

// eachString visits every string of a value, map keys too, with its place in
// the file. The place is only valid during the visit.
func eachString(value reflect.Value, at place, visit func(at place, s string)) {
	at = slices.Grow(at, 1)
	switch value.Kind() {
	case reflect.String:
		visit(at, value.String())
	case reflect.Interface, reflect.Pointer:
		eachString(value.Elem(), at, visit)
	case reflect.Slice:
		for i := range value.Len() {
			eachString(value.Index(i), append(at, strconv.Itoa(i)), visit)
		}
	case reflect.Map:
		for _, key := range sortedKeys(value) {
			below := append(at, key.String())
			visit(below, key.String())
			eachString(value.MapIndex(key), below, visit)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
				eachString(inner, append(at, key), visit)
			} else if field.IsExported() {
				eachString(inner, at, visit)
			}
		}
	}
}

func sortedKeys(value reflect.Value) []reflect.Value {
	keys := value.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	return keys
}
