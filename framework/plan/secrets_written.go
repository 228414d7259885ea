package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// written is what only the profile's raw YAML shows: secrets in comments, and words that are never secrets.
type written struct {
	inComments []secret.Setting
	// vocabulary has the keys, and the names of the tool, its kinds, fields and Secrets.
	vocabulary []string
}

func readWritten(p *profile.Loaded) *written {
	w := &written{vocabulary: []string{p.APIVersion, p.Name, string(p.Type)}}
	for _, variant := range p.Scenarios() {
		w.vocabulary = slices.Concat(w.vocabulary, []string{variant.Name}, variant.Kinds, variant.Owns)
	}
	var root yaml.Node
	if yaml.Unmarshal(p.Raw, &root) == nil {
		w.read("", &root)
	}
	return w
}

func (w *written) read(key string, node *yaml.Node) {
	for _, comment := range []string{node.HeadComment, node.LineComment, node.FootComment} {
		w.inComments = append(w.inComments, secret.InProse(comment)...)
	}
	for i, child := range node.Content {
		childKey := ""
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			childKey = node.Content[i-1].Value
			w.vocabulary = append(w.vocabulary, childKey)
			if childKey == "secretName" || childKey == "name" && (key == "metadata" || strings.HasSuffix(key, "Ref")) {
				w.vocabulary = append(w.vocabulary, child.Value)
			}
		}
		w.read(childKey, child)
	}
}

// isVocabulary says that a value is no secret, since the profile shows it anyway, and would not load without it.
func (w *written) isVocabulary(value string) bool {
	return slices.ContainsFunc(w.vocabulary, func(word string) bool { return strings.Contains(word, value) })
}
