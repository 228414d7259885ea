package plan

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Places lists where an operator's resource holds the parts of a fixture. It may hold one twice, as for a head and its workers.
// Wildcards are resolved where they match one item. A part that the kind cannot have is left out.
func Places(resource profile.Object, kind fixtures.Kind, fixture map[string]any) (places []profile.Place) {
	for _, place := range profile.Places(resource) {
		from, applies := kind.Resolve(place.From)
		for depth := len(from); depth > 0; depth-- {
			if found := fieldpath.Find(fixture, from[:depth], kind.ListKeys); len(found) == 1 {
				from = found[0].Path.With(from[depth:]...)
				break
			}
		}
		if applies {
			places = append(places, profile.Place{From: from, To: place.To})
		}
	}
	return places
}

// Distinct keeps one place for each part, and none for a part that lies in another.
func Distinct(all []profile.Place) (places []profile.Place) {
	for _, place := range all {
		if !Takes(places, place.From) {
			places = slices.DeleteFunc(places, func(inner profile.Place) bool { return inner.From.HasPrefix(place.From) })
			places = append(places, place)
		}
	}
	return places
}

// Takes says whether a path of the fixture lies in one of some parts.
func Takes(places []profile.Place, path fieldpath.Path) bool {
	return slices.ContainsFunc(places, func(place profile.Place) bool { return path.HasPrefix(place.From) })
}

// A Fit is how much of a check a tool is given.
type Fit struct {
	// Taken says that it gets some of the check's fields.
	Taken bool
	// Lacks is a value of the check that the tool does not get, and that those fields may depend on.
	Lacks fieldpath.Path
}

// Fit says how much of a check the tool gets. That is all of it, unless an operator's resource holds only some parts.
func (p *Plan) Fit(family Family, check *fixtures.Check) Fit {
	if !p.Profile.TakesParts() || check.IsControl() || IsOwn(check.ID) {
		return Fit{Taken: true}
	}
	built, places := p.sketch(family, check)
	var fit Fit
	part, takenNames := built.Parts[0], map[string]bool{}
	nameOf := func(value fieldpath.Match) string {
		if at := slices.IndexFunc(part.Fields, value.Path.HasPrefix); at >= 0 {
			return part.Fields[at][len(part.Fields[at])-1:].String()
		}
		return ""
	}
	for _, value := range part.Values {
		if name := nameOf(value); name != "" && Takes(places, value.Path) {
			fit.Taken, takenNames[name] = true, true
		}
	}
	for _, value := range part.Values {
		// A field that both the pod and its containers have, such as appArmorProfile, works in each alone.
		if !Takes(places, value.Path) && !takenNames[nameOf(value)] && !inOtherContainer(places, value.Path) {
			fit.Lacks = value.Path
			break
		}
	}
	return fit
}

// sketch builds a fixture with one check, before there is a cluster.
func (p *Plan) sketch(family Family, check *fixtures.Check) (fixtures.Fixture, []profile.Place) {
	kind := p.Kind(family.Kind)
	built := fixtures.Build(kind, "name", "namespace", []*fixtures.Check{check})
	scenario, main, _ := p.Scenario(family).WithMainContainer(p.Profile.Variables().With(profile.Vars{"case": "name", "kind": kind.Name}))
	built.RenameMainContainer(kind, main)
	return built, Distinct(Places(scenario.Resource, kind, built.Object.Object))
}

// inOtherContainer says that a path lies in a container of which no part is taken. No other container needs that one.
func inOtherContainer(places []profile.Place, path fieldpath.Path) bool {
	container := fixtures.ContainerOf(path)
	return container != nil && !slices.ContainsFunc(places, func(place profile.Place) bool { return place.From.Overlaps(container) })
}

// canUpdate says that the resource holds a value which can be changed to update it.
func (p *Plan) canUpdate(family Family) bool {
	built, places := p.sketch(family, fixtures.Plain())
	return UpdateIn(places, p.Kind(family.Kind), built.Object.Object, 1) != nil
}

// UpdateIn is the first of the fixture's updates that lies in one of some parts, or nil.
func UpdateIn(places []profile.Place, kind fixtures.Kind, fixture map[string]any, serial int) []fixtures.Edit {
	for _, edit := range fixtures.Updates(kind, fixture, serial) {
		if Takes(places, edit.Path) {
			return []fixtures.Edit{edit}
		}
	}
	return nil
}
