package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// remembering speeds up hiding in data, where the same strings occur thousands of times.
func remembering(hide func(string) string) func(string) string {
	seen := map[string]string{}
	return func(text string) string {
		hidden, known := seen[text]
		if !known {
			hidden = hide(text)
			seen[text] = hidden
		}
		return hidden
	}
}

// HideJSON hides secrets within the strings of JSON documents, and keeps every other byte.
func (s *Set) HideJSON(text string) string {
	hide := remembering(s.hideValue)
	var out strings.Builder
	out.Grow(len(text))
	var key string
	for {
		before, literal, after := cutString(text)
		out.WriteString(before)
		if literal == "" {
			return out.String()
		}
		value := literal[1 : len(literal)-1]
		if strings.Contains(value, `\`) {
			_ = json.Unmarshal([]byte(literal), &value) // if it is malformed, it is searched as written
		}
		// Some rules need the key too, as in "token": "...".
		var lead string
		if strings.TrimSpace(before) == ":" && (key == "token" || key == "client-key-data") {
			lead = key + ": "
		}
		if hidden := strings.TrimPrefix(hide(lead+value), lead); hidden != value {
			quoted, _ := json.Marshal(hidden) // a string always marshals
			literal = string(quoted)
		}
		out.WriteString(literal)
		text, key = after, value
	}
}

// cutString cuts JSON around its first string, with the quotes.
func cutString(text string) (before, literal, after string) {
	start := strings.IndexByte(text, '"')
	for i := start + 1; start >= 0 && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:start], text[start : i+1], text[i+1:]
		}
	}
	return text, "", ""
}

// HideYAML hides secrets within the values and comments of a file. One without any keeps its bytes.
func (s *Set) HideYAML(text []byte) ([]byte, error) {
	var out bytes.Buffer
	decoder, encoder := yaml.NewDecoder(bytes.NewReader(text)), yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	changed := false
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && changed:
			return out.Bytes(), nil
		case errors.Is(err, io.EOF):
			return text, nil
		case err != nil:
			return nil, err
		}
		changed = s.hideNode(&document) || changed
		if err := encoder.Encode(&document); err != nil {
			return nil, err
		}
	}
}

func (s *Set) hideNode(node *yaml.Node) (changed bool) {
	for _, comment := range []*string{&node.HeadComment, &node.LineComment, &node.FootComment} {
		if hidden := s.Hide(*comment); hidden != *comment {
			*comment, changed = hidden, true
		}
	}
	if hidden := s.hideValue(node.Value); node.Kind == yaml.ScalarNode && hidden != node.Value {
		node.Value, node.Tag, changed = hidden, "!!str", true // a password may have looked like a number
	}
	if node.Tag == "!!merge" {
		node.Tag = "" // the encoder would spell it out
	}
	for _, child := range node.Content {
		changed = s.hideNode(child) || changed
	}
	return changed
}

// HideFields hides secrets in every string that a pointer leads to, through structs and slices.
func (s *Set) HideFields(pointer any) { hideStrings(reflect.ValueOf(pointer), remembering(s.Hide)) }

func hideStrings(value reflect.Value, hide func(string) string) {
	switch value.Kind() {
	case reflect.String:
		if value.CanSet() && value.Len() >= shortest {
			value.SetString(hide(value.String()))
		}
	case reflect.Pointer:
		hideStrings(value.Elem(), hide)
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				hideStrings(field, hide)
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			hideStrings(value.Index(i), hide)
		}
	}
}

// waiver is the comment with which a user says that a line may be published.
var waiver = regexp.MustCompile(`(#|//) *` + MadeUp + `\s*$`)

// FirstLine gives the number of a file's first line with a secret, or 0.
func (s *Set) FirstLine(text string) int {
	lines := strings.Split(text, "\n")
	counts := func(line int) bool { return !waiver.MatchString(lines[min(line, len(lines))-1]) }
	for _, at := range s.find(text) {
		if line := lineAt(text, at.start); counts(line) {
			return line
		}
	}
	// YAML can spell a value with escapes, or fold it.
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return 0
		}
		if line := s.firstLineInNode(&document, counts); line > 0 {
			return line
		}
	}
}

func (s *Set) firstLineInNode(node *yaml.Node, counts func(line int) bool) int {
	if len(s.findKnown(node.Value)) > 0 && counts(node.Line) {
		return node.Line
	}
	for _, child := range node.Content {
		if line := s.firstLineInNode(child, counts); line > 0 {
			return line
		}
	}
	return 0
}

// FirstLineInJSON gives the number of the first line that HideJSON would change, or 0.
func (s *Set) FirstLineInJSON(text string) int {
	hidden := s.HideJSON(text)
	if hidden == text {
		return 0
	}
	at := 0
	for at < min(len(text), len(hidden)) && text[at] == hidden[at] {
		at++
	}
	return lineAt(text, at)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
