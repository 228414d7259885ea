package plan

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Redacted stands for a secret.
const Redacted = "REDACTED"

// shortestSecret spares values such as "true", which would blank out ordinary words.
const shortestSecret = 6

var secretName = regexp.MustCompile(`(?i)(token|secret|password|passwd|credentials?|authorization|api[-_]?key|private[-_]?key|access[-_]?key)$`)

// NamesSecret says whether a variable or header, by its name, holds a secret.
func NamesSecret(name string) bool { return secretName.MatchString(name) }

// SecretsOf collects the values in a profile that must not reach a report: those
// of its Secrets, and of variables and headers that are named like one.
func SecretsOf(p *profile.Loaded) (secrets []string) {
	add := func(value string) {
		if expanded, err := profile.Expand(value, p.Variables()); err == nil && len(expanded) >= shortestSecret {
			secrets = append(secrets, expanded, base64.StdEncoding.EncodeToString([]byte(expanded)))
		}
	}
	named := []map[string]string{p.Vars, p.Env}
	var objects []profile.Object
	sources := p.Setup
	if p.Install != nil {
		sources = slices.Concat(sources, p.Install.From)
	}
	for _, source := range sources {
		objects = append(objects, source.Object, source.Values)
	}
	for _, variant := range p.Scenarios() {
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
	// The longest first, so that no part of one is left showing.
	slices.Sort(secrets)
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(secrets)
}

// SecretValues lists a Secret's values, encoded and not, or those of a chart's values that are named like one.
func SecretValues(object profile.Object) (values []string) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: object}, fieldpath.NoKeys) {
		text, isText := leaf.Value.(string)
		if !isText {
			continue
		}
		top, last := leaf.Path[0].Name, leaf.Path[len(leaf.Path)-1].Name
		if object["kind"] == "Secret" && (top == "data" || top == "stringData") || object["kind"] == nil && NamesSecret(last) {
			values = append(values, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && top == "data" {
				values = append(values, string(decoded))
			}
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortestSecret })
}

// Redact hides the plan's secrets in a text.
func (p *Plan) Redact(text string) string {
	for _, secret := range p.Secrets {
		text = strings.ReplaceAll(text, secret, Redacted)
	}
	return text
}
