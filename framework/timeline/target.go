package timeline

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// A Role is what an object is to a fixture.
type Role int

// The roles.
const (
	// TheFixture is the fixture itself.
	TheFixture Role = iota
	// CustomResource holds parts of the fixture for an operator.
	CustomResource
	// Child is an object that the profile lists under children.
	Child
	// Copy is an object that the profile does not list, and that the tool made with the fixture's marker.
	Copy
	// Controlled is a ReplicaSet or a Pod that Kubernetes' controllers made from the template of one of those.
	Controlled
	// Other is any other object.
	Other
)

// A Target is an object that was written to.
type Target struct {
	Role     Role
	Resource schema.GroupVersionResource
	Name     string
	// Kind is zero if kubeskew has no fixtures of the object's kind.
	Kind fixtures.Kind
	// ViewKind is the kind whose paths View gives.
	ViewKind fixtures.Kind
	// Parts says where a custom resource, a child or a copy holds values of the fixture.
	Parts []profile.Place
	// ChildRule is the profile's entry for a child.
	ChildRule *ChildRule
	// Source is the object from whose template a controlled one was made.
	Source *Target

	// viewed are the places that View shows. With none, it shows the object as it is.
	viewed []profile.Place
}

// A ChildRule is one of the profile's children.
type ChildRule struct {
	// Index is its place among the fixture's rules.
	Index int
	Kind  fixtures.Kind
	// Owns is what the tool may change in this child alone.
	Owns []fieldpath.Path

	nameGlob string
	// takes is nil if the child takes all that it can.
	takes []fieldpath.Path
}

// String gives the child's kind, and its name if the profile has one.
func (r *ChildRule) String() string { return strings.TrimSpace(r.Kind.Name + " " + r.nameGlob) }

// IsMadeFromFixture says that the target is a child or a copy.
func (t *Target) IsMadeFromFixture() bool { return t.Role == Child || t.Role == Copy }

// IsFixtureOrItsPods says that the target is the fixture, or that controllers made it with no child of the tool's in between.
func (t *Target) IsFixtureOrItsPods() bool {
	return t.Role == TheFixture || t.Role == Controlled && !t.Source.IsMadeFromFixture()
}

// InView adds to a profile's patterns the places where View shows them. A Pod's metadata is that of the fixture's template.
func (t *Target) InView(patterns []fieldpath.Path) []fieldpath.Path {
	all := slices.Clone(patterns)
	for _, pattern := range patterns {
		if inTemplate, _ := t.Kind.PlaceIn(t.ViewKind, pattern); t.Role == Controlled && inTemplate != nil {
			all = append(all, inTemplate)
		}
	}
	return all
}

// Owns is what the tool may change in a child alone, and in the Pods that are made from it.
func (t *Target) Owns() []fieldpath.Path {
	switch {
	case t.Source != nil:
		return t.Source.Owns()
	case t.ChildRule != nil:
		return t.ChildRule.Owns
	}
	return nil
}

// Takes says that a path of the fixture lies in one of the target's parts.
func (t *Target) Takes(path fieldpath.Path) bool {
	return slices.ContainsFunc(t.Parts, func(part profile.Place) bool { return path.HasPrefix(part.From) })
}

// PathIn gives the target's own path for one of the fixture's.
func (t *Target) PathIn(path fieldpath.Path) fieldpath.Path {
	for _, place := range t.viewed {
		if own, isInPlace := path.Rebase(place.From, place.To); isInPlace {
			return own
		}
	}
	return path
}

// View moves an object's values to the paths that they have in the fixture, so that a Pod can be compared
// with a Deployment's template. An object that holds no part of a fixture is left as it is.
func (t *Target) View(object Object) Object {
	if t.viewed == nil || object == nil {
		return object
	}
	return excerpt(object, t.viewed, func(place profile.Place) fieldpath.Path { return place.To })
}

// partsOf cuts the fixture down to what the target should hold.
func (t *Target) partsOf(fixture Object) Object {
	return excerpt(fixture, t.Parts, func(place profile.Place) fieldpath.Path { return place.From })
}

// excerpt copies some places of an object to the fixture's paths. The UID comes too, since the diff leaves
// out what the server assigns to each object if the UIDs differ.
func excerpt(object Object, places []profile.Place, source func(profile.Place) fieldpath.Path) Object {
	var values []diff.Change
	for _, place := range append([]profile.Place{{From: uidPath, To: uidPath}}, places...) {
		if value := fieldpath.Get(object, source(place)); value != nil {
			values = append(values, diff.Change{Type: diff.Added, Path: place.From, After: value})
		}
	}
	return diff.Apply(Object{}, values)
}

// sharedPart is what an object of another kind can hold of a fixture: its Job spec, its pod spec or its own spec.
func sharedPart(fixture, other fixtures.Kind) (place profile.Place, isShared bool) {
	place.From = fixture.PodSpec()
	makesJobs := len(fixture.JobPath) > 0
	isJob := other.HasJob && len(other.JobPath) == 0
	if makesJobs && isJob {
		place.From = fixture.JobPath.With(fieldpath.Field("spec"))
	}
	place.To, isShared = fixture.PlaceIn(other, place.From)
	return place, isShared
}

// madeFromFixture describes a child or a copy. first is that object as it was first seen.
func (f *fixtureLog) madeFromFixture(role Role, object *objectLog, first Object) *Target {
	target := &Target{
		Role: role, Resource: object.resource, Name: object.name,
		Kind: object.kind, ViewKind: object.kind, ChildRule: object.childRule,
	}
	// If the container is missing from the start, the profile named the wrong one. That is no loss.
	target.Parts = slices.DeleteFunc(f.partsIn(object), func(part profile.Place) bool { return lacksContainer(first, part) })
	shared, isShared := sharedPart(f.kind, object.kind)
	if isShared {
		target.viewed = append(target.viewed, shared)
	}
	target.viewed = append(target.viewed, target.Parts...)
	if target.viewed != nil {
		target.ViewKind = f.kind
	}
	return target
}

// partsIn lists the parts that an object takes from the fixture.
func (f *fixtureLog) partsIn(object *objectLog) (places []profile.Place) {
	offered := []fieldpath.Path{nil} // the whole fixture
	if f.Places != nil {
		offered = nil
		for _, place := range f.Places {
			offered = append(offered, place.From)
		}
	}
	if object.childRule != nil && object.childRule.takes != nil {
		offered = intersect(offered, object.childRule.takes)
	}
	shared, isShared := sharedPart(f.kind, object.kind)
	for _, part := range offered {
		to, hasPlace := f.kind.PlaceIn(object.kind, part)
		if hasPlace && len(part) > 0 {
			places = append(places, profile.Place{From: part, To: to})
		} else if isShared && shared.From.HasPrefix(part) {
			places = append(places, shared)
		}
	}
	return places
}

// intersect keeps, of each two paths that overlap, the deeper.
func intersect(some, others []fieldpath.Path) (both []fieldpath.Path) {
	for _, one := range some {
		for _, other := range others {
			if one.HasPrefix(other) {
				both = append(both, one)
			} else if other.HasPrefix(one) {
				both = append(both, other)
			}
		}
	}
	return both
}

// lacksContainer says that a part lies inside a container which the object does not have.
func lacksContainer(object Object, part profile.Place) bool {
	container := fixtures.ContainerOf(part.To)
	isInside := container != nil && len(container) < len(part.To)
	return isInside && fieldpath.Get(object, container) == nil
}

// hasMarker says that an object has one of the fixture's values that nobody would choose by chance.
func (f *fixtureLog) hasMarker(target *Target, object Object) bool {
	if len(target.Parts) == 0 {
		return false
	}
	view := fieldpath.Finder{Object: target.View(object)}
	for _, marker := range f.kind.Markers {
		for _, match := range fieldpath.Find(f.manifest(), marker, f.kind.ListKeys) {
			if diff.Equal(view.Get(match.Path), match.Value) {
				return true
			}
		}
	}
	return false
}
