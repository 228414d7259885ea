package plan

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Redacted stands for a secret.
const Redacted = "REDACTED"

// shortestSecret spares values such as "true", which would blank out ordinary words.
const shortestSecret = 6

var secretName = regexp.MustCompile(`(?i)(token|secret|password|passwd|credentials?|authorization|api[-_]?key|private[-_]?key|access[-_]?key)$`)

// NamesSecret says whether a variable or header, by its name, holds a secret.
func NamesSecret(name string) bool { return secretName.MatchString(name) }

// AddSecret keeps a value out of the report, however a file spells it: whole, line by line, in JSON or in base64.
func (p *Plan) AddSecret(value string) {
	if len(value) < shortestSecret {
		return
	}
	quoted, _ := json.Marshal(value) // a string can be
	p.Secrets = append(p.Secrets, value, string(quoted[1:len(quoted)-1]), base64.StdEncoding.EncodeToString([]byte(value)))
	for line := range strings.Lines(value) {
		// Short lines of a configuration file are the same everywhere.
		if line = strings.TrimSpace(line); len(line) >= 3*shortestSecret {
			p.Secrets = append(p.Secrets, line)
		}
	}
	// The longest first, so that no part of one is left showing.
	slices.SortFunc(p.Secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	p.Secrets = slices.Compact(p.Secrets)
}

// FindSecrets adds the profile's: the values of its Secrets, and of variables and headers that are named like one.
func (p *Plan) FindSecrets() {
	add := func(value string) {
		if expanded, err := profile.Expand(value, p.Profile.Variables()); err == nil {
			p.AddSecret(expanded)
		}
	}
	named := []map[string]string{p.Profile.Vars, p.Profile.Env}
	var objects []profile.Object
	sources := p.Profile.Setup
	if p.Profile.Install != nil {
		sources = slices.Concat(sources, p.Profile.Install.From)
	}
	for _, source := range sources {
		objects = append(objects, source.Object, source.Values)
	}
	for _, variant := range p.Profile.Scenarios() {
		for _, step := range slices.Concat(variant.Given, variant.Trigger) {
			objects = append(objects, step.Apply)
			if step.HTTP != nil {
				named = append(named, step.HTTP.Headers)
			}
		}
	}
	for _, values := range named {
		for name, value := range values {
			if NamesSecret(name) {
				add(value)
			}
		}
	}
	for _, object := range objects {
		for _, value := range SecretValues(object) {
			add(value)
		}
	}
}

// SecretValues lists a Secret's values, encoded and not, and the chart values and container variables that are named like one.
func SecretValues(object profile.Object) (values []string) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: object}, fieldpath.NoKeys) {
		text, isText := leaf.Value.(string)
		if !isText {
			continue
		}
		top, last := leaf.Path[0].Name, leaf.Path[len(leaf.Path)-1].Name
		variable, _ := fieldpath.Get(object, leaf.Path[:len(leaf.Path)-1].With(fieldpath.Field("name"))).(string)
		inSecret := object["kind"] == "Secret" && (top == "data" || top == "stringData")
		if inSecret || object["kind"] == nil && NamesSecret(last) || last == "value" && NamesSecret(variable) {
			values = append(values, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && top == "data" {
				values = append(values, string(decoded))
			}
		}
	}
	return values
}

// Redact hides the plan's secrets in a text.
func (p *Plan) Redact(text string) string {
	for _, secret := range p.Secrets {
		text = strings.ReplaceAll(text, secret, Redacted)
	}
	return result.Redact(text)
}
