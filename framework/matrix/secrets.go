package matrix

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// shortestPiece keeps short text, such as the "Bearer " before a variable, from counting as a secret.
const shortestPiece = 8

var yamlComment = regexp.MustCompile(`(?m)(?:^|\s)#.*`)

// learnSecrets takes note of those that a tool is given by its environment, its profile and the files that this names.
func learnSecrets(secrets *secret.Set, p *profile.Loaded) {
	var settings []secret.Setting
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		settings = append(append(settings, secret.Setting{Name: name, Value: value}), secret.InProse(value)...)
	}
	for _, setting := range settingsIn(secrets, p) {
		for _, value := range withVariables(p, setting.Value) {
			settings = append(settings, secret.Setting{Name: setting.Name, Value: value})
		}
	}
	secrets.Add(secret.Values(settings)...)
	learnFromNamedFiles(secrets, p)
	secrets.KeepMatches(patternsIn(p)...)
}

// patternsIn lists the matches of expect and actedWhen.
func patternsIn(p *profile.Loaded) (patterns []*regexp.Regexp) {
	var texts []string
	for _, scenario := range p.Scenarios() {
		for _, condition := range scenario.ActedWhen {
			texts = appendNew(texts, condition.Matches)
		}
		for _, expectation := range scenario.Expect {
			texts = appendNew(texts, expectation.Matches)
		}
	}
	for _, text := range texts {
		expanded, unknown := profile.Expand(text, p.Variables())
		if pattern, err := regexp.Compile(expanded); unknown == nil && err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func settingsIn(secrets *secret.Set, p *profile.Loaded) []secret.Setting {
	var written map[string]any
	// The profile has been parsed before, so reading it cannot fail now.
	if document, err := yamlfile.ParseOne(p.Source, p.Raw); err == nil {
		_ = document.Root().Decode(&written)
	}
	secrets.AddNames(secret.NamesIn(written)...)

	settings := secret.InObject(written)
	text, _ := yamlfile.Text(p.Source, p.Raw)
	for _, comment := range yamlComment.FindAllString(string(text), -1) {
		settings = append(settings, secret.InProse(comment)...)
	}
	// YAML may read these values as numbers, and --set is not in the file at all.
	for _, values := range []map[string]string{p.Vars, p.Defaults, p.Env} {
		for name, value := range values {
			settings = append(settings, secret.InValue(name, value)...)
		}
	}
	for name, content := range p.Files {
		settings = append(settings, secret.InFile(name, content)...)
	}
	for _, stubs := range p.Stubs {
		for _, stub := range stubs {
			settings = append(settings, secret.InFile(stub.Path, stub.Body)...)
		}
	}
	// A password in a URL may come from a variable whose name tells nothing.
	for _, argument := range p.Arguments() {
		settings = append(settings, secret.InText(argument)...)
	}
	return settings
}

// withVariables gives a value with its variables filled in, and the pieces that it is made of.
// A path in workDir or certDir is not a secret.
func withVariables(p *profile.Loaded, value string) []string {
	if strings.HasPrefix(value, "${workDir}/") || strings.HasPrefix(value, "${certDir}/") {
		return nil
	}
	pieces := slices.DeleteFunc(p.Pieces(value), func(piece string) bool { return len(piece) < shortestPiece && piece != value })
	if whole, err := profile.Expand(value, p.Variables()); err == nil {
		return append(pieces, whole)
	}
	return pieces
}

func learnFromNamedFiles(secrets *secret.Set, p *profile.Loaded) {
	arguments := strings.Join(p.Arguments(), " ")
	for _, word := range p.NamedFiles() {
		flag := regexp.MustCompile(`([\w-]+)[= ]` + regexp.QuoteMeta(word) + `(?:\s|$)`).FindStringSubmatch(arguments)
		for name, content := range artifact.TextFiles(p.Path(word)) {
			secrets.Add(secret.Values(secret.InFile(name, content))...)
			if flag != nil && secret.NamesSecretFile(flag[1]) {
				secrets.Add(content)
			}
		}
	}
}
