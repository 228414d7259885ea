package driver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An operator may run a container of its own, and put the fixture's beside it as a sidecar. The two take different
// paths through its code: a sidecar is copied, but a container with the name of its own is merged into that.

// TryOwnContainers tries the fields of a container on each that an operator adds to its child,
// unless the profile's mainContainer says which to test.
func (s *Scenario) TryOwnContainers() {
	// A plain fixture shows whether the tool takes a container of that name at all.
	var probes []*Fixture
	for _, family := range s.leadingFamilies() {
		for _, name := range family.control.ownContainers() {
			probes = append(probes, s.enrol(family, record.Fixture{Situation: result.Created, OwnContainer: name}, plain)...)
		}
	}
	s.createAndAwait(probes)

	var batches []*Fixture
	for _, probe := range probes {
		if probe.response() == doesItsJob {
			batches = append(batches, s.enrolLike(probe, "", s.containerBatches(probe.family))...)
		}
	}
	for len(batches) > 0 && s.isRunning() {
		s.createAndAwait(batches)
		var pieces []*Fixture
		for _, batch := range batches {
			pieces = append(pieces, s.enrolLike(batch, batch.Name, batch.piecesIfRejected())...)
		}
		batches = pieces
	}
}

func (s *Scenario) createAndAwait(some []*Fixture) {
	if len(some) > 0 {
		s.do(some, (*Fixture).createAndTrigger)
		s.awaitResponse(some)
	}
}

// enrolLike makes fixtures for the same container as another.
func (s *Scenario) enrolLike(other *Fixture, splitFrom string, batches [][]*fixtures.Check) []*Fixture {
	like := record.Fixture{Situation: result.Created, OwnContainer: other.OwnContainer, SplitFrom: splitFrom}
	return s.enrol(other.family, like, batches...)
}

// ownContainers names those that a control's children have beside the control's, as mainContainer would.
func (f *Fixture) ownContainers() (names []string) {
	if !f.job.Profile.TakesParts() || f.profile.MainContainer != "" || !f.kind.HasPod || !f.progress().Acted {
		return nil
	}
	ours := containerNames(f.kind, f.built.Object)
	for _, write := range f.history().ToolWrites() {
		if write.Target.ChildRule == nil || write.Stored == nil {
			continue
		}
		inChild := containerNames(write.Target.Kind, write.Stored)
		if !slices.Contains(inChild, fixtures.MainContainer) {
			continue
		}
		for _, name := range inChild {
			if !slices.Contains(ours, name) {
				names = append(names, strings.ReplaceAll(name, f.Name, "${case}"))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func containerNames(kind fixtures.Kind, object map[string]any) (names []string) {
	pattern := kind.PodSpec().With(fieldpath.MustParse("containers[*].name")...)
	for _, match := range fieldpath.Find(object, pattern, fieldpath.NoKeys) {
		names = append(names, fmt.Sprint(match.Value))
	}
	return names
}

// containerBatches have the new fields of the main container.
func (s *Scenario) containerBatches(family *family) (batches [][]*fixtures.Check) {
	kind := s.Kind(family.Kind)
	mainContainer := kind.PodSpec().With(fieldpath.MustParse("containers[name=" + fixtures.MainContainer + "]")...)
	isElsewhere := func(check *fixtures.Check) bool {
		part := fixtures.Build(kind, "name", "namespace", []*fixtures.Check{check}).Parts[0]
		return !slices.ContainsFunc(part.Values, func(value fieldpath.Match) bool { return value.Path.HasPrefix(mainContainer) })
	}
	for _, batch := range s.extraBatches(family) {
		batches = append(batches, slices.DeleteFunc(batch, isElsewhere))
	}
	return s.needed(batches)
}
