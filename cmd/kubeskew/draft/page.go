package draft

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/framework/display"
)

const (
	// flowWidth is the most text that a map or list may hold and still go on one line.
	flowWidth      = 70
	longestComment = 200
)

// A page is a profile being written, key by key.
type page struct {
	text strings.Builder
	err  error
}

func (p *page) comment(text string) { p.text.WriteString("# " + oneLine(text) + "\n") }

func oneLine(text string) string {
	letters := []rune(strings.Join(strings.Fields(display.Line(text)), " "))
	if len(letters) > longestComment {
		return string(letters[:longestComment]) + "..."
	}
	return string(letters)
}

// guess writes a key with the reason for it at the end of its first line.
func (p *page) guess(key string, value any, why string) {
	first, rest, _ := strings.Cut(p.encode(key, value), "\n")
	p.text.WriteString(first + " # guess: " + oneLine(why) + "\n" + rest)
}

func (p *page) set(key string, value any) { p.text.WriteString(p.encode(key, value)) }

func (p *page) encode(key string, value any) string {
	var node yaml.Node
	var text strings.Builder
	if err := node.Encode(map[string]any{key: value}); err != nil {
		p.err = err
		return ""
	}
	compact(node.Content[1])
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(&node); err != nil {
		p.err = err
	}
	return text.String()
}

// compact puts what is short on one line, and returns the length of its text.
func compact(node *yaml.Node) (length int) {
	if node.Kind == yaml.ScalarNode {
		if strings.ContainsAny(node.Value, "$\n") && !strings.Contains(node.Value, `"`) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return len(node.Value) + 2
	}
	isWords := node.Kind == yaml.SequenceNode
	for _, child := range node.Content {
		length, isWords = length+compact(child), isWords && child.Kind == yaml.ScalarNode
	}
	isOnePair := len(node.Content) == 2 && node.Content[1].Kind == yaml.ScalarNode
	if length <= flowWidth || isWords || isOnePair {
		node.Style = yaml.FlowStyle
	}
	return length
}
