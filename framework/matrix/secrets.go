package matrix

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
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
}

func settingsIn(secrets *secret.Set, p *profile.Loaded) []secret.Setting {
	var written map[string]any
	_ = yaml.Unmarshal(p.Raw, &written) // the profile has been parsed before
	secrets.AddNames(secret.NamesIn(written)...)

	settings := secret.InObject(written)
	for _, comment := range yamlComment.FindAllString(string(p.Raw), -1) {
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
