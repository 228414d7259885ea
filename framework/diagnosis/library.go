package diagnosis

import (
	"slices"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

func kindOf(violation judge.Violation) fixtures.Kind {
	switch {
	case violation.Target != nil:
		return violation.Target.ViewKind
	case violation.Fixture != nil:
		return violation.Fixture.Kind
	}
	return fixtures.Kind{}
}

// fieldsOn lists the catalogue's entries from the top of an object down to a path.
func fieldsOn(kind fixtures.Kind, path fieldpath.Path) (fields []catalogue.Field) {
	for depth := 1; depth <= len(path); depth++ {
		if field, isListed := catalogue.FieldAt(kind.CatalogueKey(path[:depth])); isListed {
			fields = append(fields, field)
		}
	}
	return fields
}

// fieldsLost lists the entries of all that a violation is about, down to the leaves of a lost value.
func fieldsLost(violation judge.Violation) (fields []catalogue.Field) {
	kind := kindOf(violation)
	if violation.Change.Type == diff.Removed {
		for _, leaf := range violation.Change.Leaves(kind.ListKeys) {
			fields = append(fields, fieldsOn(kind, leaf.Path)...)
		}
		return fields
	}
	// The field that a tool calls unknown may lie inside its check's.
	for _, path := range append(slices.Clone(fieldsOfCheck(violation)), violation.Change.Path) {
		fields = append(fields, fieldsOn(kind, path)...)
	}
	return fields
}

// mayNotKnow says that the tool's k8s.io/api may lack a lost field.
func (e *Explainer) mayNotKnow(violation judge.Violation) bool {
	kind, path := kindOf(violation), violation.Change.Path
	if path.Last().Name == plant.Name {
		return true
	}
	if _, isListed := kind.Field(path); !isListed {
		return fixtures.InStatus(path) || kind.NewerField(path) != nil // the catalogue cannot say
	}
	built, isKnown := buildinfo.APIMinor(e.job.Library)
	for _, field := range fieldsOn(kind, path) {
		if !field.KnownTo(built) || !isKnown && field.LastLibrary != "" {
			return true
		}
	}
	return false
}

// libraryFor is the first k8s.io/api that knows every lost value, if that is newer than the tool's and is a cure.
func (e *Explainer) libraryFor(mechanism string, violations []judge.Violation) (library string) {
	// These stop at a field without losing it.
	stopsAtField := mechanism == strictDecode || mechanism == CRDSchema || mechanism == patchSchema
	built, _ := buildinfo.APIMinor(e.job.Library)
	for _, violation := range violations {
		if !result.IsOfTodaysFields(violation.Check) || violation.Change.Type != diff.Removed && !stopsAtField {
			continue
		}
		if isWithdrawn(violation) {
			return ""
		}
		for _, field := range fieldsLost(violation) {
			if built < result.Minor(field.Library) && semver.Compare(field.Library, library) > 0 {
				library = field.Library
			}
		}
	}
	return library
}

// isWithdrawn says that the newest libraries no longer have the field.
func isWithdrawn(violation judge.Violation) bool {
	paths := fieldsOfCheck(violation)
	if violation.Change.Path != nil {
		paths = []fieldpath.Path{violation.Change.Path}
	}
	for _, path := range paths {
		for _, field := range fieldsOn(kindOf(violation), path) {
			if field.LastLibrary != "" {
				return true
			}
		}
	}
	return false
}
