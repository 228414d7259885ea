package plan

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
)

// shortestPiece spares such text as the "Bearer " before a variable.
const shortestPiece = 8

// FindSecrets adds the profile's, both as the tool gets them and as the file has them.
func (p *Plan) FindSecrets() {
	for _, value := range secretsOf(p.Profile) {
		pieces := slices.DeleteFunc(p.Profile.Pieces(value), func(piece string) bool { return len(piece) < shortestPiece && piece != value })
		whole, err := profile.Expand(value, p.Profile.Variables())
		if err == nil {
			pieces = append(pieces, whole)
		}
		p.Secrets = p.Secrets.With(pieces...)
	}
}

// secretsOf lists the values of a profile's Secrets, and of the variables and headers that are named like one.
func secretsOf(p *profile.Loaded) (values []string) {
	named := []map[string]string{p.Vars, p.Defaults, p.Env}
	for _, stubs := range p.Stubs {
		for _, stub := range stubs {
			named = append(named, stub.Headers)
		}
	}
	var objects []profile.Object
	sources := p.Setup
	if p.Install != nil {
		sources = slices.Concat(sources, p.Install.From)
	}
	for _, source := range sources {
		objects = append(objects, source.Object, source.Values)
	}
	for _, variant := range p.Scenarios() {
		spec, _ := variant.Resource["spec"].(profile.Object)
		// With a kind, only its containers' variables count: an annotation named like a secret refers to one.
		objects = append(objects, spec, profile.Merge(variant.OptIn, profile.Object{"kind": "Pod"}))
		for _, step := range slices.Concat(variant.Given, variant.Trigger) {
			objects = append(objects, step.Apply)
			if step.Patch != nil {
				objects = append(objects, profile.Merge(step.Patch.Merge, profile.Object{"kind": step.Patch.Kind}))
			}
			if step.HTTP != nil {
				named = append(named, step.HTTP.Headers)
			}
		}
	}
	for _, byName := range named {
		for name, value := range byName {
			if secret.Named(name) {
				values = append(values, value)
			}
		}
	}
	for _, object := range objects {
		values = append(values, secret.In(object)...)
	}
	return values
}

// Redact hides the plan's secrets in a text.
func (p *Plan) Redact(text string) string { return p.Secrets.Redact(text) }
