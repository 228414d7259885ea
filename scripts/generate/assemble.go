package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

// An assembly turns measurements into the catalogue.
type assembly struct {
	measurements []*measurement
	libraries    []library
	// schema has every field of any server, in its newest shape.
	schema   fieldSchema
	problems []error
}

// assemble always returns a catalogue. Its error lists what the fixtures must mend.
func assemble(measurements []*measurement, libraries []library) (catalogue.Data, error) {
	a := &assembly{measurements: measurements, libraries: libraries, schema: fieldSchema{}}
	data := catalogue.Data{Inputs: fixtures.InputsDigest(), NewestLibrary: newestLibrary, Removed: removedAPIs(measurements, libraries)}
	for _, m := range measurements {
		maps.Copy(a.schema, m.schema)
		data.Servers = append(data.Servers, catalogue.Server{Minor: m.version.Minor, Version: m.serverVersion, Gates: m.gates})
		a.requireControls(m)
	}
	data.Fields = append(a.fields(), a.unmeasuredFields()...)
	for _, check := range fixtures.Checks() {
		measured := a.check(check)
		data.Checks = append(data.Checks, measured)
		data.Fields = append(data.Fields, valueFields(check, measured)...)
	}
	slices.SortFunc(data.Fields, func(a, b catalogue.Field) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Value, b.Value))
	})
	slices.SortFunc(a.problems, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return data, errors.Join(a.problems...)
}

func (a *assembly) problem(format string, arguments ...any) {
	a.problems = append(a.problems, fmt.Errorf(format, arguments...))
}

// requireControls holds the controls to what every run assumes: that each server stores them.
func (a *assembly) requireControls(m *measurement) {
	for _, answers := range []survey{m.shipped, m.gated} {
		for q, answer := range answers {
			if q.check.IsControl() && !answer.stored() {
				a.problem("%s in a %s: %s dropped %v and refused it with: %v", q.check.ID, q.kind, m.version, answer.dropped, answer.refusal)
			}
		}
	}
}

func kindsOf(check *fixtures.Check) []fixtures.Kind {
	return slices.DeleteFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool { return !check.AppliesTo(kind) })
}

func (a *assembly) check(check *fixtures.Check) catalogue.Check {
	kinds := kindsOf(check)
	measured := catalogue.Check{ID: check.ID, Libraries: a.librariesOf(check, kinds[0]), Except: map[string]catalogue.Storage{}}
	storages := make([]catalogue.Storage, len(kinds))
	for i, kind := range kinds {
		storages[i] = a.storageOf(question{check, kind.Name})
	}
	unlike := func(storage catalogue.Storage) (count int) {
		for _, other := range storages {
			if !reflect.DeepEqual(storage, other) {
				count++
			}
		}
		return count
	}
	measured.Storage = slices.MinFunc(storages, func(a, b catalogue.Storage) int { return unlike(a) - unlike(b) })
	for i, kind := range kinds {
		if !reflect.DeepEqual(storages[i], measured.Storage) {
			measured.Except[kind.Name] = storages[i]
		}
	}
	return measured
}

func (a *assembly) librariesOf(check *fixtures.Check, kind fixtures.Kind) catalogue.Libraries {
	var keys []fieldKey
	for _, value := range fixtures.Build(kind, "probe", namespace, []*fixtures.Check{check}).Parts[0].Values {
		keys = append(keys, a.schema.along(kind, value.Path)...)
	}
	libraries, found := librariesKnowing(a.libraries, keys...)
	if !found {
		a.problem("%s: no one library knows all its fields", check.ID)
	}
	return libraries
}

func (a *assembly) storageOf(q question) catalogue.Storage {
	seen := history{}
	var newest answer
	for _, m := range a.measurements {
		newest = m.gated[q]
		seen[m.version.Minor] = sighting{m.shipped[q].stored(), newest.stored(), m.gatesOf(q.check)}
		if dropped := m.knownButDropped(q, newest); len(dropped) > 0 {
			a.problem("%s in a %s: %s knows %s but drops it; name its gate", q.check.ID, q.kind, m.version, dropped[0].Path)
		}
	}
	storage, err := seen.storage()
	switch {
	case err != nil:
		a.problem("%s in a %s: %w", q.check.ID, q.kind, err)
	case storage.Since == 0 && storage.GatedSince == 0:
		a.problem("%s in a %s: no server stores it; the newest dropped %v and refused it with: %v", q.check.ID, q.kind, newest.dropped, newest.refusal)
	}
	return storage
}

// valueFields lists the entries of a check that is about a newer value of older fields.
func valueFields(check *fixtures.Check, measured catalogue.Check) (fields []catalogue.Field) {
	if check.Value == "" {
		return nil
	}
	seen := map[fieldKey]bool{}
	for _, kind := range kindsOf(check) {
		for _, path := range fixtures.Build(kind, "probe", namespace, []*fixtures.Check{check}).Parts[0].Fields {
			key := keyOf(kind, path)
			if seen[key] {
				continue
			}
			seen[key] = true
			fields = append(fields, catalogue.Field{
				Kind: key.kind, Path: key.path, Value: check.Value, Check: check.ID,
				Libraries: measured.Libraries, Storage: measured.StorageIn(cmp.Or(key.kind, "Deployment")),
			})
		}
	}
	return fields
}
