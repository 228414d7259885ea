// Package yamlfile reads YAML as people save it, within limits, with errors
// that name the file and the line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxSize limits a file in one of kubeskew's own formats.
	MaxSize = 1 << 20
	// MaxDepth limits nesting. A CRD that embeds a CronJob is about 50 deep.
	MaxDepth = 200
	// MaxEntries limits the keys and list items of a file. Parsing takes some hundred bytes for each.
	MaxEntries = 2_000_000
	// Aliases may make a text this many times longer, and MaxSize beyond that.
	maxGrowth = 4
)

// Error is a fault in a file. Line is 0 when it has no one place.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// ReadFile reads a file of at most MaxSize bytes.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, MaxSize)
}

// ReadAll reads to the end, or stops and fails beyond limit bytes.
func ReadAll(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err == nil && len(data) > limit {
		return nil, tooLarge(name, limit)
	}
	return data, err
}

func tooLarge(name string, limit int) error {
	return &Error{File: name, Message: fmt.Sprintf("larger than the limit of %d MiB", limit>>20)}
}

// Text gives UTF-8 without a byte order mark, from UTF-8 or marked UTF-16.
func Text(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &Error{File: name, Message: err.Error()}
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &Error{name, number, "this is not UTF-8 text; save the file as UTF-8"}
		}
	}
	return text, nil
}

// CheckEntries refuses a YAML or JSON text with over MaxEntries, before a parser takes the memory for them.
// It counts the marks that can start an entry, so those inside strings count too.
func CheckEntries(name string, text []byte) error {
	entries := 0
	for i, mark := range text {
		switch mark {
		case ',', '[', '{':
			entries++
		case '-', ':', '?':
			// Before anything but white space, these are part of a word. Unicode has line breaks too.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= utf8.RuneSelf {
				entries++
			}
		}
	}
	if entries > MaxEntries {
		return tooManyEntries(name)
	}
	return nil
}

func tooManyEntries(name string) error {
	return &Error{File: name, Message: fmt.Sprintf("more than the limit of %d keys and list items; split the file", MaxEntries)}
}

// Parse gives the documents of a UTF-8 text, without the empty ones.
func Parse(name string, text []byte) ([]Document, error) {
	if err := CheckEntries(name, text); err != nil {
		return nil, err
	}
	// An entry of a map is two nodes.
	limits := limits{budget: maxGrowth*len(text) + MaxSize, nodes: 2 * MaxEntries}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var documents []Document
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(name, text, err)
		}
		document := Document{name, node.Content[0]}
		if err := limits.check(document, document.root, 0); err != nil {
			return nil, err
		}
		if !isNull(document.root) {
			documents = append(documents, document)
		}
	}
}

// limits walks documents as decoding will, through their aliases, until a budget is spent.
type limits struct{ budget, nodes int }

func (l *limits) check(d Document, node *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return d.errorAt(node, "nested deeper than the limit of %d levels", MaxDepth)
	}
	if l.budget -= 1 + len(node.Value); l.budget < 0 {
		return d.errorAt(node, "aliases make the file more than %d times as large", maxGrowth)
	}
	if l.nodes--; l.nodes < 0 {
		return tooManyEntries(d.file)
	}
	if node.Kind == yaml.AliasNode {
		return l.check(d, node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if err := l.check(d, child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
