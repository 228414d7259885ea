package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// goesThroughEmptyList says that a pattern matches nothing only because a [*] in it has no item to choose.
func goesThroughEmptyList(object map[string]any, pattern fieldpath.Path) bool {
	chosen, every := 0, stepsToItems(pattern)
	for i, step := range pattern[:every] {
		if step.Kind == fieldpath.KeyStep || step.Kind == fieldpath.IndexStep {
			chosen = i + 1
		}
	}
	has := func(steps int) bool { return len(fieldpath.Find(object, pattern[:steps], fieldpath.NoKeys)) > 0 }
	return has(chosen) && !has(every)
}

// asSent tests an expectation on the fixture as the server stores it without the tool.
func (f *fixture) asSent(expectation profile.Expectation) []unmet {
	places, _ := f.test(&history{stage: inFixture, kind: f.kind}, f.baseline.Object, expectation)
	return places
}

// holdsForLackOfItems excuses "every item gets X" on a fixture with no items. The tool must have given
// X to another fixture's items, or else the profile may mean that it adds the list. Fixtures with a
// status need no such proof: they are in a separate recording.
func (q *inquiry) holdsForLackOfItems(f *fixture, place unmet) bool {
	lacksItems := func(place unmet) bool { return place.noItems }
	if !place.noItems || !slices.ContainsFunc(f.asSent(f.scenario.Expect[place.expectation]), lacksItems) {
		return false
	}
	return f.WithStatus || slices.ContainsFunc(q.fixtures, func(other *fixture) bool {
		if other.Family.Variant != f.Family.Variant || !other.isHeldTo(place.expectation) {
			return false
		}
		before := other.asSent(other.scenario.Expect[place.expectation])
		after := slices.DeleteFunc(other.unmet(), func(left unmet) bool { return left.expectation != place.expectation })
		return len(after) < len(before) && !slices.ContainsFunc(slices.Concat(before, after), lacksItems)
	})
}

func (f *fixture) isHeldTo(expectation int) bool {
	return expectation < len(f.scenario.Expect) && !f.isExtra() && f.isFor(f.scenario.Expect[expectation]) && f.judge().acted
}

func (f *fixture) isFor(expectation profile.Expectation) bool {
	return expectation.For == profile.ForAll || (expectation.For == profile.ForOptedOut) == f.Family.OptedOut
}

// untestedExpectations gives a note for each ifPresent expectation that matched nothing in any fixture.
func (e *Evidence) untestedExpectations() (notes []string) {
	tested := map[string]bool{}
	for _, f := range e.fixtures {
		for i, expectation := range f.scenario.Expect {
			written := e.job.Scenario(f.Family).Expect[i].Path
			if !expectation.IfPresent || expectation.Absent || tested[written] || !f.isHeldTo(i) {
				continue
			}
			tested[written] = slices.ContainsFunc(f.histories(), func(h *history) bool {
				matches, _ := f.test(h, f.asCreated(h), profile.Expectation{Condition: profile.Condition{Path: expectation.Path, Absent: true}})
				return len(matches) > 0
			})
		}
	}
	for path, wasTested := range tested {
		if !wasTested {
			notes = append(notes, "expect was never tested for "+path+": with ifPresent, it matched nothing in any fixture")
		}
	}
	return notes
}
