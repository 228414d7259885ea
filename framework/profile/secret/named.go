package secret

import (
	"encoding/base64"
	"regexp"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

var secretName = regexp.MustCompile(`(?i)(token|secret|passw(or)?d|passphrase|[-_]pass|credentials?|authorization|(api|private|access|secret)[-_]?key)$`)

// Named says whether a variable or header, by its name, holds a secret.
func Named(name string) bool { return secretName.MatchString(name) }

// In lists a Secret's values, encoded and not, and the chart values and container variables that are named like one.
func In(object map[string]any) (values []string) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: object}, fieldpath.NoKeys) {
		text, isText := leaf.Value.(string)
		if !isText {
			continue
		}
		top, last := leaf.Path[0].Name, leaf.Path[len(leaf.Path)-1].Name
		variable, _ := fieldpath.Get(object, leaf.Path[:len(leaf.Path)-1].With(fieldpath.Field("name"))).(string)
		inSecret := object["kind"] == "Secret" && (top == "data" || top == "stringData")
		if inSecret || object["kind"] == nil && Named(last) || last == "value" && Named(variable) {
			values = append(values, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && top == "data" {
				values = append(values, string(decoded))
			}
		}
	}
	return values
}
