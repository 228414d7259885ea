package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/secret"
)

// A redactor hides secrets so that equal texts stay equal and different ones different. The judge then finds the same changes.
type redactor struct {
	secrets  secret.Set
	standIns map[string]string
	uses     map[string]int
}

// line works on the values of a line of JSON, since a secret's pattern may reach over its quotes.
func (r redactor) line(text []byte) []byte {
	if r.isClean(string(text)) {
		return text
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // we have just encoded it
	return append(ToJSON(r.value("", value)), '\n')
}

var commonEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// isClean is a quick test that a line has no secret, so that most lines need no decoding. It gives up on rare escapes.
func (r redactor) isClean(line string) bool {
	for _, rare := range []string{`\u`, `\b`, `\f`, `\/`, `":"\"`} {
		if strings.Contains(line, rare) {
			return false
		}
	}
	plain := commonEscapes.Replace(line)
	return r.secrets.Redact(plain) == plain
}

func (r redactor) value(name string, value any) any {
	switch value := value.(type) {
	case string:
		return r.text(name, value)
	case []any:
		for i, item := range value {
			value[i] = r.value("", item)
		}
	case map[string]any:
		hidden := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			hidden[r.text("", key)] = r.value(key, value[key])
		}
		return hidden
	}
	return value
}

func (r redactor) text(name, text string) string {
	hidden := r.secrets.Redact(text)
	if hidden == text && name != "" && secret.Holds(name+": "+text) {
		hidden = secret.Marker
	}
	if hidden == text {
		return text
	}
	if r.standIns[text] == "" {
		standIn := hidden
		for r.uses[standIn] > 0 {
			r.uses[hidden]++
			standIn = fmt.Sprint(hidden, "-", r.uses[hidden])
		}
		r.standIns[text], r.uses[standIn] = standIn, 1
	}
	return r.standIns[text]
}
