package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
)

var (
	namePath            = fieldpath.Fields("metadata", "name")
	uidPath             = fieldpath.Fields("metadata", "uid")
	resourceVersionPath = fieldpath.Fields("metadata", "resourceVersion")
)

func resourceVersion(object Object) string {
	version, _ := fieldpath.Get(object, resourceVersionPath).(string)
	return version
}

// ValueAt looks a stored object's path up in an object that the server has not defaulted.
// There, a list item may lack its second key, as a port lacks its protocol.
func ValueAt(object *fieldpath.Finder, path fieldpath.Path) any {
	if value := object.Get(path); value != nil {
		return value
	}
	at := slices.IndexFunc(path, func(step fieldpath.Step) bool { return len(step.Keys) > 1 })
	if at < 0 {
		return nil
	}
	keys := path[at].Keys
	item := path[:at].With(fieldpath.Keyed(keys[0]))
	if object.Get(item.With(fieldpath.Field(keys[1].Name))) != nil {
		return nil // this is another item, such as the same port for UDP
	}
	return object.Get(item.With(path[at+1:]...))
}

// IsEmpty matches null and {}, which typed structs add by accident.
func IsEmpty(value any) bool {
	fields, isMap := value.(Object)
	return value == nil || isMap && len(fields) == 0
}

// IsZero also matches [], "", false and 0, which the server mostly takes as unset.
func IsZero(value any) bool {
	if items, isList := value.([]any); isList {
		return len(items) == 0
	}
	return IsEmpty(value) || value == "" || value == false || diff.Equal(value, int64(0))
}
