package main

import (
	"fmt"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// fields lists every field of any server, with what came back of it.
func (a *assembly) fields() (fields []catalogue.Field) {
	histories := map[fieldKey]history{}
	for key := range a.schema {
		histories[key] = history{}
	}
	for _, m := range a.measurements {
		shipped, gated := a.keepers(m, m.shipped), a.keepers(m, m.gated)
		for key, check := range gated {
			histories[key][m.version.Minor] = sighting{shipped[key] != nil, true, m.gatesOf(check)}
		}
	}
	setters := a.setters()
	for key, shape := range a.schema {
		field := catalogue.Field{Kind: key.kind, Path: key.path, Leaf: shape.leaf, ListKeys: shape.listKeys, Check: setters[key]}
		var (
			known bool
			err   error
		)
		if field.Libraries, known = librariesKnowing(a.libraries, key); !known {
			a.problem("%s is in no library", key)
		}
		seen := histories[key]
		if len(seen) == 0 {
			field.Check, field.LeftOut, seen = "", whyLeftOut(field), a.schemaHistory(key)
			if field.LeftOut == "" {
				a.problem("%s has no value: give it one in fixtures/checks, or a reason in scripts/generate/leftout.go", key)
			}
		}
		if field.Storage, err = seen.storage(); err != nil {
			a.problem("%s: %w", key, err)
		}
		fields = append(fields, field)
	}
	return fields
}

// unmeasuredFields lists what the libraries add that are newer than every server.
func (a *assembly) unmeasuredFields() (fields []catalogue.Field) {
	for i, l := range a.libraries {
		if l.minor <= clusters.NewestMinor {
			continue
		}
		for key, shape := range l.fields {
			if a.libraries[i-1].fields.has(key) || a.schema.has(key) {
				continue
			}
			field := catalogue.Field{
				Kind: key.kind, Path: key.path, Leaf: shape.leaf, Storage: catalogue.Storage{Since: l.minor},
				Unmeasured: true, LeftOut: fmt.Sprintf("it comes from k8s.io/api %s, and was not measured on a server", libraryName(l.minor)),
			}
			field.Libraries, _ = librariesKnowing(a.libraries, key)
			fields = append(fields, field)
		}
	}
	return fields
}

func (a *assembly) schemaHistory(key fieldKey) history {
	seen := history{}
	for _, m := range a.measurements {
		known := m.schema.has(key)
		seen[m.version.Minor] = sighting{shipped: known, gated: known}
	}
	return seen
}

// keepers gives, for each field that came back in any kind, the check that needed the fewest gates for it.
func (a *assembly) keepers(m *measurement, answers survey) map[fieldKey]*fixtures.Check {
	keepers := map[fieldKey]*fixtures.Check{}
	gates := map[*fixtures.Check]int{}
	for _, check := range allChecks() {
		gates[check] = len(m.gatesOf(check))
		for _, kind := range kindsOf(check) {
			for _, value := range answers[question{check, kind.Name}].kept {
				for _, key := range a.schema.along(kind, value.Path) {
					if keeper := keepers[key]; keeper == nil || gates[check] < gates[keeper] {
						keepers[key] = check
					}
				}
			}
		}
	}
	return keepers
}

// setters gives, for each field that a fixture sets, the check that is most about it.
func (a *assembly) setters() map[fieldKey]string {
	setters, closest := map[fieldKey]string{}, map[fieldKey]int{}
	for _, check := range allChecks() {
		for _, kind := range kindsOf(check) {
			part := fixtures.Build(kind, "probe", namespace, []*fixtures.Check{check}).Parts[0]
			for _, value := range part.Values {
				for _, key := range a.schema.along(kind, value.Path) {
					if rank := closeness(kind, part, key); rank > closest[key] {
						setters[key], closest[key] = check.ID, rank
					}
				}
			}
		}
	}
	return setters
}

// closeness ranks a part that sets a field: as scaffolding, as the base, or
// as what it is about, where the narrowest of its Fields counts.
func closeness(kind fixtures.Kind, part fixtures.Part, key fieldKey) int {
	const scaffolding, base = 1, 2
	if part.Check.IsControl() {
		return base
	}
	if part.Check.Value != "" {
		return scaffolding
	}
	rank, path := scaffolding, fieldpath.MustParse(key.path)
	for _, field := range part.Fields {
		if about := fieldpath.MustParse(keyOf(kind, field).path); path.HasPrefix(about) {
			rank = max(rank, base+len(about))
		}
	}
	return rank
}
