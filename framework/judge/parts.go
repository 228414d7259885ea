package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// views gives the two sides of a comparison, both in the shape of the fixture's kind.
func (f *fixture) views(h *history, object map[string]any) (before, after map[string]any) {
	switch h.stage {
	case inOutput:
		return f.manifest.Object, object
	case inResource:
		return excerpts(f.manifest.Object, object, f.Places)
	case inChild, inUnlisted:
		// If the container is missing, the profile named the wrong one. That is not the tool's loss.
		places := slices.DeleteFunc(f.placesIn(h), func(place profile.Place) bool { return lacksContainerOf(place, object) })
		if len(places) == 0 {
			return nil, nil // such as the Service beside an operator's StatefulSet
		}
		return excerpts(f.baseline.Object, object, places)
	}
	return f.baseline.Object, object
}

// placesIn lists the parts that an object takes from the fixture: where each lies in both.
func (f *fixture) placesIn(h *history) (places []profile.Place) {
	var parts []fieldpath.Path
	for _, place := range f.Places {
		parts = append(parts, place.From)
	}
	if h.rule != nil && h.rule.takes != nil {
		if f.Places == nil {
			parts = h.rule.takes
		} else {
			parts = inBoth(parts, h.rule.takes)
		}
	} else if usual, shares := f.usualPlaceIn(h.kind); f.Places == nil && shares {
		return []profile.Place{usual}
	}
	for _, part := range parts {
		if to, has := f.kind.PlaceIn(h.kind, part); has {
			places = append(places, profile.Place{From: part, To: to})
		} else if usual, shares := f.usualPlaceIn(h.kind); shares && usual.From.HasPrefix(part) {
			places = append(places, usual)
		}
	}
	return places
}

// inBoth intersects two sets of paths: where one lies inside another, it keeps the deeper.
func inBoth(some, others []fieldpath.Path) (both []fieldpath.Path) {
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

// usualPlaceIn is the part that a child of this kind takes by default: the fixture's Job spec, pod spec or own spec.
func (f *fixture) usualPlaceIn(kind fixtures.Kind) (place profile.Place, shares bool) {
	spec := fieldpath.Field("spec")
	place.From = f.kind.PodSpec()
	if len(f.kind.JobPath) > 0 && kind.HasJob && len(kind.JobPath) == 0 {
		place.From = f.kind.JobPath.With(spec)
	}
	place.To, shares = f.kind.PlaceIn(kind, place.From)
	return place, shares
}

// sharesPartWith says that an object of a kind can hold what the fixture does.
func (f *fixture) sharesPartWith(kind fixtures.Kind) bool {
	_, shares := f.usualPlaceIn(kind)
	return shares
}

func lacksContainerOf(place profile.Place, object map[string]any) bool {
	container := fixtures.ContainerOf(place.To)
	return container != nil && len(container) < len(place.To) && fieldpath.Get(object, container) == nil
}

// missingContainer finds a container that a child lacks, although the profile says that parts of the fixture go into it.
func (f *fixture) missingContainer() fieldpath.Path {
	for _, h := range f.children {
		places := slices.DeleteFunc(f.placesIn(h), func(place profile.Place) bool { return fixtures.ContainerOf(place.To) == nil })
		if len(places) == 0 || len(h.revisions) == 0 {
			continue
		}
		latest := h.latest()
		for _, place := range places {
			if lacksContainerOf(place, latest) && f.manifest.Get(fixtures.ContainerOf(place.From)) != nil {
				return fixtures.ContainerOf(place.To)
			}
		}
	}
	return nil
}

// excerpts cuts both objects down to the given parts, at the fixture's paths.
// The UIDs stay, so that the diff skips values that the server assigns to each object.
func excerpts(fixture, other map[string]any, places []profile.Place) (before, after map[string]any) {
	uid := fieldpath.Fields("metadata", "uid")
	before, after = map[string]any{}, map[string]any{}
	for _, place := range append([]profile.Place{{From: uid, To: uid}}, places...) {
		fieldpath.Put(before, place.From, fieldpath.Get(fixture, place.From))
		fieldpath.Put(after, place.From, fieldpath.Get(other, place.To))
	}
	return before, after
}

func notTaken(q *inquiry) *Finding {
	if !q.job.Fit(q.Family, q.Check).Taken {
		return notApplicable(result.NotTaken, "the resource takes no part that has this field")
	}
	return nil
}

// needsWhatIsNotTaken excuses a field that depends on a part which the operator does not take.
// For example, a container's claim is invalid without the pod's resourceClaims.
func needsWhatIsNotTaken(q *inquiry) *Finding {
	lacks := q.job.Fit(q.Family, q.Check).Lacks
	if lacks == nil || !q.isHeldBackUnharmed() {
		return nil
	}
	if r := q.fixture.judge().refusal; r != nil && r.isTheSchemas() {
		return nil // a CRD schema checks each value on its own, so the missing part is not the cause
	}
	return notApplicable(result.NotTaken, "the field does not work without "+lacks.String()+", which the resource does not take")
}

// reachesNoChild makes a check not applicable if no child takes its field.
// That the custom resource stores it proves nothing about the operator.
func reachesNoChild(q *inquiry) *Finding {
	f := q.fixture
	if f.self.stage != inResource || q.carried == plain || f.isOwn() {
		return nil
	}
	for _, h := range f.children {
		for _, place := range f.placesIn(h) {
			if slices.ContainsFunc(f.part(q.carried).Fields, place.From.Overlaps) {
				return nil
			}
		}
	}
	return notApplicable(result.NotTaken, "none of the children takes this field")
}
