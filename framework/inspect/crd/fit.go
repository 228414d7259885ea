package crd

import (
	"math"
	"unicode"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const (
	// Evidence is counted in words, of which topologyKey has two. A large shape's own fields have
	// so many that it is known even among other fields.
	largeShape = 8
	// enoughEvidence is what a lone part must reach, with all beneath it.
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

// fit is nil unless the object has every field that the shape has always had, and is what one library would give.
// Inside a large shape that fits, its place says what an object is, so there it may lack any newer field.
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
			// A field that libraries had by accident is not missed.
			if !p.keeps(field) && (field.last == 0 || field.LeftOut == "") {
				f.gaps = append(f.gaps, Gap{p.at.With(fieldpath.Field(field.name)), field.Field})
			}
			continue
		}
		// Among fields of the author's own, a newer name may be one of those too.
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

// add takes in one field that the object has, unless it is something else under that name.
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
