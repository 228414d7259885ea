package plan

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Declined is a field that the profile lists as unsupported, as a generic path in one kind.
type Declined struct {
	Path   fieldpath.Path
	Reason string
}

// Covers says that a path lies in the declined field.
func (d Declined) Covers(path fieldpath.Path) bool { return path.Generic().HasPrefix(d.Path) }

// Declining finds the first of some declined fields that covers a path, or returns nil.
func Declining(all []Declined, path fieldpath.Path) *Declined {
	if at := slices.IndexFunc(all, func(d Declined) bool { return d.Covers(path) }); at >= 0 {
		return &all[at]
	}
	return nil
}

// unsupported has the profile's own entries, and those of a variant.
func (p *Plan) unsupported(variant string) []profile.Unsupported {
	if at := slices.IndexFunc(p.Profile.Variants, func(v profile.Variant) bool { return v.Name == variant }); at >= 0 {
		return slices.Concat(p.Profile.Unsupported, p.Profile.Variants[at].Unsupported)
	}
	return p.Profile.Unsupported
}

// DeclinedFields lists the unsupported fields for a variant and a kind.
func (p *Plan) DeclinedFields(variant string, kind fixtures.Kind) (all []Declined) {
	for _, entry := range p.unsupported(variant) {
		if entry.Field == "" || len(entry.Kinds) > 0 && !slices.Contains(entry.Kinds, kind.Name) {
			continue
		}
		for _, path := range kind.Places(fieldpath.MustParse(entry.Field)) {
			all = append(all, Declined{path.Generic(), entry.Reason})
		}
	}
	return all
}

// Exclusion gives the profile's reason for declining a check on a kind: by its ID, or by each of its fields.
func (p *Plan) Exclusion(check *fixtures.Check, variant string, kind fixtures.Kind) (reason string, excluded bool) {
	for _, entry := range p.unsupported(variant) {
		if entry.Check != "" && fieldpath.Glob(entry.Check, check.ID) && (len(entry.Kinds) == 0 || slices.Contains(entry.Kinds, kind.Name)) {
			return entry.Reason, true
		}
	}
	declined := p.DeclinedFields(variant, kind)
	for _, field := range check.Fields {
		// A check of Jobs has each field twice: for a Job, and for a CronJob.
		field, _ = kind.Resolve(field)
		if _, has := catalogue.FieldAt(kind.CatalogueKey(field)); !has && kind.HasJob {
			continue
		}
		entry := Declining(declined, field)
		if entry == nil {
			return "", false
		}
		reason, excluded = entry.Reason, true
	}
	return reason, excluded
}
