package profile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
)

// Scenarios gives each variant laid over the base, or else the base alone with
// no name. Kinds is filled in. They share values: Expand makes copies.
func (l *Loaded) Scenarios() []Variant {
	variants := slices.Clone(l.Variants)
	if len(variants) == 0 {
		variants = []Variant{{}}
	}
	for i, variant := range variants {
		scenario := variant.over(l.Scenario)
		if len(scenario.Kinds) == 0 {
			scenario.Kinds = l.defaultKinds(scenario)
		}
		variants[i].Scenario = scenario
	}
	return variants
}

func (l *Loaded) defaultKinds(s Scenario) []string {
	if l.Type == Operator && len(s.Children) > 0 {
		return []string{s.Children[0].Kind}
	}
	return kindNames(fixtures.Workloads())
}

func (s Scenario) over(base Scenario) Scenario {
	s.OptIn = Merge(base.OptIn, s.OptIn)
	s.OptOut = Merge(base.OptOut, s.OptOut)
	s.Set = Merge(base.Set, s.Set)
	s.Given = slices.Concat(base.Given, s.Given)
	s.Owns = slices.Concat(base.Owns, s.Owns)
	s.Children = slices.Concat(base.Children, s.Children)
	s.Expect = slices.Concat(base.Expect, s.Expect)
	s.Unsupported = slices.Concat(base.Unsupported, s.Unsupported)
	s.MainContainer = cmp.Or(s.MainContainer, base.MainContainer)
	if s.Operations == nil {
		s.Operations = base.Operations
	}
	if s.Kinds == nil {
		s.Kinds = base.Kinds
	}
	if s.Trigger == nil {
		s.Trigger = base.Trigger
	}
	if s.ActedWhen == nil {
		s.ActedWhen = base.ActedWhen
	}
	if s.Resource == nil {
		s.Resource = base.Resource
	}
	return s
}

// Merge lays one object over another and changes neither. Maps merge at every
// depth; a list or scalar replaces what was there.
func Merge(base, over Object) Object {
	if base == nil {
		return over
	}
	merged := maps.Clone(base)
	for key, value := range over {
		below, _ := base[key].(Object)
		if above, isMap := value.(Object); isMap {
			value = Merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

// execs says whether a trigger runs a program.
func (s Scenario) execs() bool {
	return slices.ContainsFunc(s.Trigger, func(step Step) bool { return step.Exec != nil })
}

// writtenScenarios yields the base and each variant as they stand in the file.
func (l *Loaded) writtenScenarios() iter.Seq2[place, Scenario] {
	return func(yield func(place, Scenario) bool) {
		more := yield(nil, l.Scenario)
		for i := 0; more && i < len(l.Variants); i++ {
			more = yield(place{"variants"}.Item(i), l.Variants[i].Scenario)
		}
	}
}

// steps yields the steps of given, then those of trigger.
func (s Scenario) steps(at place) iter.Seq2[place, Step] {
	return func(yield func(place, Step) bool) {
		for i, step := range slices.Concat(s.Given, s.Trigger) {
			stepAt := at.Key("given").Item(i)
			if i >= len(s.Given) {
				stepAt = at.Key("trigger").Item(i - len(s.Given))
			}
			if !yield(stepAt, step) {
				return
			}
		}
	}
}
