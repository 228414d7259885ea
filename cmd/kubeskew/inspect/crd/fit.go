package crd

import (
	"math"
	"unicode"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const (
	// Evidence is counted in the words of field names: topologyKey has two. A shape with this
	// many is recognised even among other fields.
	largeShape = 8
	// enoughEvidence is the least that a part needs, with all beneath it, to be recognised on its own.
	enoughEvidence = 5
	// quantityEvidence tells a generated `limits` from a map of strings.
	quantityEvidence = 2
)

// A place is one object of a schema.
type place struct {
	schema Schema
	at     fieldpath.Path
	// keepsUnknown may come from the list that the object is in.
	keepsUnknown bool
	// name is that of the field that leads here, and owner has that field.
	name  string
	owner Schema
}

// field goes to a field, and on into its items if it is a list.
func (p place) field(name string) place {
	return place{at: p.at.With(fieldpath.Field(name)), name: name, owner: p.schema}.enter(p.schema.Field(name))
}

func (p place) enter(schema Schema) place {
	p.schema, p.keepsUnknown = schema, schema.KeepsUnknown()
	for p.schema.Items() != nil {
		p.schema, p.at = p.schema.Items(), p.at.With(fieldpath.Step{Kind: fieldpath.AnyStep})
		p.keepsUnknown = p.keepsUnknown || p.schema.KeepsUnknown()
	}
	return p
}

// keeps says what becomes of a field that the schema does not name.
// Under `additionalProperties: true` the server keeps a plain value, but empties an object.
func (p place) keeps(field *shape) bool {
	if p.schema["additionalProperties"] == true {
		return field.Leaf
	}
	return p.keepsUnknown || p.schema.Values() != nil
}

// A fit is how an object of a schema, with all beneath it, matches a shape.
type fit struct {
	// oldest and newest are the libraries that would give it.
	oldest, newest   int
	fields, evidence int
	// mixed says that the object also has fields of its own.
	mixed bool
	gaps  []Gap
	// rest are the objects inside it that are not Kubernetes' own.
	rest []place
}

// fit matches an object against the shape. It is nil unless the object has all of the shape's original
// fields, and some one version of k8s.io/api would generate it. Inside a large shape that fits, any newer
// field may be missing, since the position already identifies the object.
func (s *shape) fit(p place, insideLarge bool) *fit {
	for _, field := range s.fields {
		if s.hasAlways(field) && p.schema.Field(field.name) == nil {
			return nil
		}
	}
	f, isLarge := &fit{oldest: catalogue.OldestLibrary, newest: math.MaxInt}, s.isLarge()
	for _, name := range p.schema.Names() {
		if s.field(name) == nil && !envelope.MatchString(name) && name != "status" {
			f.mixed, f.rest = true, append(f.rest, p.field(name))
		}
	}
	newest := math.MaxInt
	for _, field := range s.fields {
		if p.schema.Field(field.name) == nil {
			if field.last == 0 {
				newest = min(newest, field.first-1)
			}
			// A field that libraries had only by accident does not count as a gap.
			if !p.keeps(field) && (field.last == 0 || field.LeftOut == "") {
				f.gaps = append(f.gaps, Gap{p.at.With(fieldpath.Field(field.name)), field.Field})
			}
			continue
		}
		// If the author added fields of their own, one with a newer field's name may be theirs too.
		if !s.hasAlways(field) && !f.mixed {
			f.oldest = max(f.oldest, field.first)
			if field.last != 0 {
				newest = min(newest, field.last)
			}
		}
		if inner := p.field(field.name); !f.add(field, inner, insideLarge || isLarge) {
			if !insideLarge && !isLarge {
				return nil
			}
			f.rest = append(f.rest, inner)
		}
	}
	// Someone picked these fields by hand: the library that has the newest of them has others too.
	if f.oldest > newest && !insideLarge {
		return nil
	}
	f.newest = min(f.newest, newest)
	return f
}

// add counts one field of the object. It returns false if the field has the right name but another structure.
func (f *fit) add(field *shape, p place, insideLarge bool) bool {
	hasFields := len(p.schema.child("properties")) > 0
	switch {
	case len(field.fields) == 0 && hasFields:
		return false
	case len(field.fields) == 0:
		if p.schema.isQuantity() {
			f.evidence += quantityEvidence
		}
		for _, value := range field.values {
			if p.schema.refuses(value.Value) {
				f.gaps = append(f.gaps, Gap{p.at, value})
			}
		}
	case hasFields || !p.keepsUnknown:
		inner := field.fit(p, insideLarge)
		if inner == nil {
			return false
		}
		f.oldest, f.newest = max(f.oldest, inner.oldest), min(f.newest, inner.newest)
		f.fields, f.evidence = f.fields+inner.fields, f.evidence+inner.evidence
		f.gaps, f.rest = append(f.gaps, inner.gaps...), append(f.rest, inner.rest...)
	}
	f.fields, f.evidence = f.fields+1, f.evidence+wordsIn(field.name)
	return true
}

func wordsIn(camelCase string) int {
	words, previous := 1, 'A'
	for _, letter := range camelCase {
		if unicode.IsUpper(letter) && !unicode.IsUpper(previous) {
			words++
		}
		previous = letter
	}
	return words
}
