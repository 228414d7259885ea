package profile

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/secret"
)

// judged are the keys that bear only on how a recording is judged and reported. k8s and watch
// are the defaults of flags, and the report has the values that ran.
var judged = []string{"owns", "expect", "unsupported", "takes", "k8s", "watch"}

// DiffersInWhatRuns names the other keys in which a profile differs from this one, which may have
// its secrets hidden. It also gives what the other profile has in their places.
func (l *Loaded) DiffersInWhatRuns(other *Loaded) (keys, secrets []string) {
	var c comparison
	keys = c.differingKeys(reflect.ValueOf(l.Profile), reflect.ValueOf(other.Profile), "")
	return keys, c.secrets
}

type comparison struct{ secrets []string }

func (c *comparison) differingKeys(ran, other reflect.Value, prefix string) (keys []string) {
	for field, value := range ran.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		theirs := other.FieldByIndex(field.Index)
		switch variants, _ := value.Interface().([]Variant); {
		case key == "":
			keys = append(keys, c.differingKeys(value, theirs, prefix)...)
		case len(variants) > 0 && len(variants) == theirs.Len():
			for i, variant := range variants {
				keys = append(keys, c.differingKeys(value.Index(i), theirs.Index(i), "variants["+variant.Name+"].")...)
			}
		case key == "children" && value.Len() == theirs.Len():
			for i := range value.Len() {
				if len(c.differingKeys(value.Index(i), theirs.Index(i), "")) > 0 {
					keys = append(keys, prefix+key)
					break
				}
			}
		case !slices.Contains(judged, key) && !c.matchesRedacted(text(value.Interface()), text(theirs.Interface())):
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

// matchesRedacted lets each hidden secret stand for any text within one string.
func (c *comparison) matchesRedacted(redacted, whole string) bool {
	if redacted == whole {
		return true
	}
	pieces := secret.StandIn.Split(redacted, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	pattern, err := regexp.Compile(`(?s)^` + strings.Join(pieces, `((?:[^"\\]|\\.)*)`) + `$`)
	if err != nil || !pattern.MatchString(whole) {
		return false
	}
	c.secrets = append(c.secrets, pattern.FindStringSubmatch(whole)[1:]...)
	return true
}
