package profile

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func kindNames(kinds []fixtures.Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

func isCatalogued(kind string) bool {
	_, known := fixtures.KindNamed(kind)
	return known
}

// kinds validates the names of kinds. One that may belong to a sample is left for CheckKinds.
func (v *validator) kinds(at place, names []string) {
	for i := 0; i < len(names) && !v.full(); i++ {
		_, isTypo := yamlfile.Nearest(names[i], kindNames(fixtures.Kinds()))
		if isTypo && v.Samples == nil || v.Type == Operator || !displayName.MatchString(names[i]) {
			v.oneOf(at.Item(i), "kind", names[i], kindNames(fixtures.Kinds()))
		}
	}
}

// CheckKinds refuses a kind that is neither in the catalogue nor has a sample.
func (l *Loaded) CheckKinds(hasSample func(kind string) bool) error {
	v := validator{Loaded: l}
	check := func(at place, names []string) {
		for i, name := range names {
			if !isCatalogued(name) && !hasSample(name) {
				v.fault(at.Item(i), "the kind %.60q needs an object under samples, or in --fixtures%s", name, yamlfile.Suggest(name, kindNames(fixtures.Kinds())))
			}
		}
	}
	for at, scenario := range l.writtenScenarios() {
		check(at.Key("kinds"), scenario.Kinds)
		for i, child := range scenario.Children {
			check(at.Key("children").Item(i).Key("of"), child.Of)
		}
		for i, entry := range scenario.Unsupported {
			check(at.Key("unsupported").Item(i).Key("kinds"), entry.Kinds)
		}
	}
	return v.err()
}

// kindsMet lists the known kinds of the scenarios' fixtures and children.
func kindsMet(scenarios ...Variant) []fixtures.Kind {
	return slices.DeleteFunc(fixtures.Kinds(), func(kind fixtures.Kind) bool {
		return !slices.ContainsFunc(scenarios, func(s Variant) bool {
			return slices.Contains(s.Kinds, kind.Name) || slices.ContainsFunc(s.Children, func(c Child) bool { return c.Kind == kind.Name })
		})
	})
}

// mayMeetOtherKinds says that a path may be one of a kind whose fields we do not know.
func (v *validator) mayMeetOtherKinds() bool {
	for _, scenario := range v.writtenScenarios() {
		if slices.ContainsFunc(scenario.Kinds, func(kind string) bool { return !isCatalogued(kind) }) {
			return true
		}
	}
	return v.Type == Operator || v.Samples != nil
}
