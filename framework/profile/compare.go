package profile

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/secret"
)

// judged are the keys that bear only on how a recording is judged and reported.
var judged = []string{"owns", "expect", "unsupported", "takes", "k8s"}

// DiffersInWhatRuns names the other keys in which a profile differs from this one, which may have its secrets hidden.
func (l *Loaded) DiffersInWhatRuns(other *Loaded) []string {
	return differingKeys(reflect.ValueOf(l.Profile), reflect.ValueOf(other.Profile), "")
}

func differingKeys(ran, other reflect.Value, prefix string) (keys []string) {
	for field, value := range ran.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		theirs := other.FieldByIndex(field.Index)
		switch variants, _ := value.Interface().([]Variant); {
		case key == "":
			keys = append(keys, differingKeys(value, theirs, prefix)...)
		case len(variants) > 0 && len(variants) == theirs.Len():
			for i, variant := range variants {
				keys = append(keys, differingKeys(value.Index(i), theirs.Index(i), "variants["+variant.Name+"].")...)
			}
		case key == "children" && value.Len() == theirs.Len():
			for i := range value.Len() {
				if len(differingKeys(value.Index(i), theirs.Index(i), "")) > 0 {
					keys = append(keys, prefix+key)
					break
				}
			}
		case !slices.Contains(judged, key) && !matchesRedacted(text(value.Interface()), text(theirs.Interface())):
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

// matchesRedacted lets each hidden secret stand for any text within one string.
func matchesRedacted(redacted, whole string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(redacted), secret.Marker, `(?:[^"\\]|\\.)*`)
	matches, _ := regexp.MatchString(`(?s)^`+pattern+`$`, whole)
	return redacted == whole || matches
}
