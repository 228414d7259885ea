package plan

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// shortestPiece keeps short text, such as the "Bearer " before a variable, from counting as a secret.
const shortestPiece = 8

// FindSecrets adds to Secrets those in the environment and in the profile, both before and after its variables are filled in.
func (p *Plan) FindSecrets() {
	written := readWritten(p.Profile)
	settings := inherited()
	for _, setting := range append(settingsOf(p.Profile), written.inComments...) {
		for _, value := range p.spellings(setting.Value) {
			settings = append(settings, secret.Setting{Name: setting.Name, Value: value})
		}
	}
	p.Secrets = p.Secrets.With(slices.DeleteFunc(secret.Values(settings), written.isVocabulary)...)
}

// Redact hides the plan's secrets in a text.
func (p *Plan) Redact(text string) string { return p.Secrets.Redact(text) }

// spellings gives a value with its variables filled in, and the pieces that it is made of.
// A path in workDir or certDir is not a secret.
func (p *Plan) spellings(value string) []string {
	if strings.HasPrefix(value, "${workDir}/") || strings.HasPrefix(value, "${certDir}/") {
		return nil
	}
	pieces := slices.DeleteFunc(p.Profile.Pieces(value), func(piece string) bool { return len(piece) < shortestPiece && piece != value })
	if whole, err := profile.Expand(value, p.Profile.Variables()); err == nil {
		return append(pieces, whole)
	}
	return pieces
}

func inherited() (settings []secret.Setting) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		settings = append(append(settings, secret.Setting{Name: name, Value: value}), secret.InProse(value)...)
	}
	return settings
}

// settingsOf lists the named values that a profile hands to the tool, its steps and the cluster.
func settingsOf(p *profile.Loaded) []secret.Setting {
	settings := slices.Concat(inNamed(p.Vars), inNamed(p.Defaults), inNamed(p.Env), secret.InCommand(p.Command))
	for name, content := range p.Files {
		settings = append(settings, inContent(name, content)...)
	}
	for _, stubs := range p.Stubs {
		for _, stub := range stubs {
			settings = slices.Concat(settings, inNamed(stub.Headers), inContent(stub.Path, stub.Body))
		}
	}
	if p.Ready != nil {
		settings = append(settings, secret.InText(p.Ready.URL)...)
	}
	sources := p.Setup
	if p.Install != nil {
		sources = slices.Concat(sources, p.Install.From)
	}
	for _, source := range sources {
		settings = slices.Concat(settings, secret.InText(source.Path), secret.InObject(source.Object), secret.InObject(source.Values))
	}
	for _, variant := range p.Scenarios() {
		settings = append(settings, inScenario(variant.Scenario)...)
	}
	return settings
}

// lastName finds the name at the end of a path in set: that of an env variable, or else the last field.
var lastName = regexp.MustCompile(`([\w-]+)(?:\]\.value)?$`)

func inScenario(s profile.Scenario) []secret.Setting {
	spec, _ := s.Resource["spec"].(profile.Object)
	settings := slices.Concat(secret.InObject(spec), inPartOf("Pod", s.OptIn), inPartOf("Pod", s.OptOut))
	for place, value := range s.Set {
		if parts := lastName.FindStringSubmatch(place); parts != nil {
			place = parts[1]
		}
		settings = append(settings, secret.InObject(profile.Object{place: value})...)
	}
	for _, step := range slices.Concat(s.Given, s.Trigger) {
		settings = slices.Concat(settings, secret.InObject(step.Apply), secret.InCommand(step.Exec))
		if step.Patch != nil {
			settings = append(settings, inPartOf(cmp.Or(step.Patch.Kind, "Pod"), step.Patch.Merge)...)
		}
		if step.HTTP != nil {
			settings = slices.Concat(settings, inNamed(step.HTTP.Headers), secret.InText(step.HTTP.URL), secret.InText(step.HTTP.Body))
		}
	}
	return settings
}

// inPartOf gives a fragment its kind, so that it is read as a manifest.
func inPartOf(kind string, fragment profile.Object) []secret.Setting {
	return secret.InObject(profile.Merge(fragment, profile.Object{"kind": kind}))
}

func inNamed(values map[string]string) (settings []secret.Setting) {
	for name, value := range values {
		settings = append(settings, secret.InValue(name, value)...)
	}
	return settings
}

// inContent lists the settings in a file. A file with one word, such as token.txt, is one setting, named after the file.
func inContent(file, content string) []secret.Setting {
	if word := strings.TrimSpace(content); !strings.ContainsAny(word, " \n\"") {
		return secret.InValue(strings.TrimSuffix(path.Base(file), ".txt"), word)
	}
	return secret.InText(content)
}

// RedactFile also hides what is secret only by its place in the file, or by the file's name.
func (p *Plan) RedactFile(name, content string) string {
	return p.Secrets.With(secret.Values(inContent(name, content))...).Redact(content)
}
