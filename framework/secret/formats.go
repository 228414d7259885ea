package secret

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// remembering is Hide for data, in which the same strings occur thousands of times.
func (s *Set) remembering() func(string) string {
	seen := map[string]string{}
	return func(text string) string {
		hidden, known := seen[text]
		if !known {
			hidden = s.Hide(text)
			seen[text] = hidden
		}
		return hidden
	}
}

// HideJSON hides secrets within the strings of JSON documents, and keeps every other byte.
func (s *Set) HideJSON(text string) string {
	hide := s.remembering()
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

// HideYAML hides secrets within the strings and comments of a document. One without any keeps its bytes.
func (s *Set) HideYAML(text []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	if !s.hideNode(&root) {
		return text, nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&root)
	return out.Bytes(), err
}

func (s *Set) hideNode(node *yaml.Node) (changed bool) {
	texts := []*string{&node.HeadComment, &node.LineComment, &node.FootComment}
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" {
		texts = append(texts, &node.Value)
	}
	for _, text := range texts {
		if hidden := s.Hide(*text); hidden != *text {
			*text, changed = hidden, true
		}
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
func (s *Set) HideFields(pointer any) { hideValue(reflect.ValueOf(pointer), s.remembering()) }

func hideValue(value reflect.Value, hide func(string) string) {
	switch value.Kind() {
	case reflect.String:
		if value.CanSet() && value.Len() >= shortest {
			value.SetString(hide(value.String()))
		}
	case reflect.Pointer:
		hideValue(value.Elem(), hide)
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				hideValue(field, hide)
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			hideValue(value.Index(i), hide)
		}
	}
}

// FirstLine gives the number of a file's first line with a secret, or 0.
func (s *Set) FirstLine(text string) int {
	if spans := s.find(text); len(spans) > 0 {
		return lineAt(text, spans[0].start)
	}
	// YAML can spell a value with escapes, or fold it.
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return 0
		}
		if line := s.firstLineInNode(&document); line > 0 {
			return line
		}
	}
}

func (s *Set) firstLineInNode(node *yaml.Node) int {
	if len(s.findKnown(node.Value)) > 0 {
		return node.Line
	}
	for _, child := range node.Content {
		if line := s.firstLineInNode(child); line > 0 {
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
