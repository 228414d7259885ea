package draft

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/crd"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const (
	anyContainer  = "pod.spec.containers[*]"
	mainContainer = "pod.spec.containers[name=app]"
	// maxSlots keeps a draft short.
	maxSlots = 12
)

// A slot is a place in a resource, and what a profile puts there.
type slot struct {
	at    fieldpath.Path
	value any
	// part is the path in the fixture that the value stands for, and kind that of the object that it makes, if known.
	part, kind string
}

func partSlot(at fieldpath.Path, part, kind string) slot {
	return slot{at, "${" + part + "}", part, kind}
}

// worth ranks a whole pod above its containers, and those above any other parts. A Service or a claim comes last.
func (s slot) worth() int {
	switch s.part {
	case "pod", "pod.spec":
		return 10000
	case "pod.spec.containers", mainContainer:
		return 1000
	case "fixture.spec":
		return 1
	}
	return 10 * one(s.part != "")
}

// slots returns the best group of sibling slots. Slots under different parents may describe
// different pods, so they are not mixed.
func (r resource) slots() []slot {
	var all []slot
	for _, part := range r.Parts() {
		all = append(all, r.slotsFor(part)...)
	}
	all = append(all, openSlots(r.Schema, nil, r.sample)...)
	groups := map[string][]slot{}
	for _, s := range all {
		if len(s.at) > 0 && s.at[0].Name == "spec" {
			home := s.at[:len(s.at)-1].String()
			groups[home] = append(groups[home], s)
		}
	}
	for home, group := range groups {
		groups[home] = r.distinct(group)
	}
	home, _ := best(slices.Sorted(maps.Keys(groups)), func(home string) []int {
		first := groups[home][0]
		return []int{min(worthOf(groups[home]), slot{part: "pod"}.worth()), one(r.isUsual(first.at)), -len(first.at)}
	})
	return groups[home]
}

// partsBeside names the places of the parts that were not chosen.
func (r resource) partsBeside(chosen []slot) (places []string) {
	for _, part := range r.Parts() {
		for _, s := range r.slotsFor(part) {
			if s.part != "" && !slices.ContainsFunc(chosen, func(other slot) bool { return other.at.Overlaps(s.at) }) {
				places = append(places, s.at.String())
			}
		}
	}
	return places
}

func worthOf(slots []slot) (sum int) {
	for _, s := range slots {
		sum += s.worth()
	}
	return sum
}

// distinct keeps one slot for each part of the fixture, those of highest worth first.
func (r resource) distinct(slots []slot) (kept []slot) {
	slices.SortStableFunc(slots, func(a, b slot) int {
		return slices.Compare([]int{b.worth(), one(r.isUsual(b.at))}, []int{a.worth(), one(r.isUsual(a.at))})
	})
	for _, s := range slots {
		isCovered := slices.ContainsFunc(kept, func(other slot) bool {
			return s.part == other.part || strings.HasPrefix(s.part, other.part+".") || strings.HasPrefix(s.part, other.part+"[")
		})
		if !isCovered && len(kept) < maxSlots && (s.part != "fixture.spec" || len(kept) == 0) {
			kept = append(kept, s)
		}
	}
	return kept
}

// isUsual says that the sample has a field, or that its object requires it.
func (r resource) isUsual(at fieldpath.Path) bool {
	return fieldpath.Get(r.sample, at) != nil || slices.Contains(required(r.schemaAt(at[:len(at)-1])), at[len(at)-1].Name)
}

func (r resource) schemaAt(at fieldpath.Path) crd.Schema {
	schema := r.Schema
	for _, step := range at {
		switch {
		case step.Kind == fieldpath.AnyStep:
			schema = schema.Items()
		case step.Name == "*":
			schema = schema.Values()
		default:
			schema = schema.Field(step.Name)
		}
	}
	return schema
}

// slotsFor is empty for a part that not every fixture has one of, such as a volume's emptyDir.
func (r resource) slotsFor(part crd.Part) []slot {
	at, last := part.At, len(part.At)-1
	kind, _ := fixtures.KindNamed(part.Kind)
	switch {
	case last < 0:
		return nil
	case part.Path == "spec" && len(kind.PodPath) > 0:
		return r.withSelector(partSlot(at.With(kind.PodPath[1:]...), "pod", kind.Name))
	case part.Path == "spec":
		return []slot{partSlot(at, "fixture.spec", kind.Name)}
	case part.Path == "spec.volumeClaimTemplates[*]":
		return []slot{partSlot(at.With(fieldpath.Field("spec")), "fixture.spec", "PersistentVolumeClaim")}
	case part.Kind != "":
		return nil
	case part.Path == "pod.spec" && last > 0 && at[last].Name == "spec" && r.schemaAt(at[:last]).Field("metadata") != nil:
		return r.withSelector(partSlot(at[:last], "pod", ""))
	}
	path := part.Path
	if at[last].Kind == fieldpath.AnyStep && strings.HasSuffix(path, "[*]") {
		at, path = at[:last], strings.TrimSuffix(path, "[*]")
	}
	if path = strings.Replace(path, anyContainer, mainContainer, 1); strings.Contains(path, "[*]") {
		return nil
	}
	return []slot{partSlot(at, path, "")}
}

// withSelector fills in the selector beside a template, which is seldom optional whatever the schema says.
func (r resource) withSelector(template slot) []slot {
	beside := template.at[:len(template.at)-1].With(fieldpath.Field("selector"))
	if r.schemaAt(beside).Field("matchLabels") == nil || strings.HasSuffix(template.kind, "Job") {
		return []slot{template}
	}
	return []slot{template, {at: beside, value: selector()}}
}

// openSlots guesses slots from field names, or from the sample, where the schema does not describe an object.
func openSlots(schema crd.Schema, at fieldpath.Path, sample map[string]any) (slots []slot) {
	names := schema.Names()
	isOpen := len(names) == 0 && (schema == nil || schema.KeepsUnknown() || schema.Items().KeepsUnknown() && len(schema.Items().Names()) == 0)
	if isOpen {
		names = slices.Sorted(maps.Keys(sample))
	}
	if isOpen && len(at) > 1 {
		name := at[len(at)-1].Name
		field, isPods := catalogue.FieldAt("", "pod.spec."+name)
		switch {
		case len(valuesAt[any](sample, "spec.containers[*]")) > 0, sample == nil && strings.HasPrefix(name, "podTemplate"):
			return []slot{partSlot(at, "pod", "")}
		case name == "podSpec":
			return []slot{partSlot(at, "pod.spec", "")}
		case name == "resources" && schema.Items() == nil:
			return []slot{partSlot(at, mainContainer+".resources", "")}
		case isPods && !field.Leaf && name != "resources":
			return []slot{partSlot(at, field.Path, "")}
		}
	}
	for _, name := range names {
		inner, _ := sample[name].(map[string]any)
		slots = append(slots, openSlots(schema.Field(name), at.With(fieldpath.Field(name)), inner)...)
	}
	return slots
}
