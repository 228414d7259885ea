package judge

import (
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A trial is one fixture, with what it is compared with.
type trial struct {
	*timeline.Fixture
	judge    *Judge
	timeline *timeline.Timeline
	// control is the family's last plain fixture in the same recording. It is the trial itself if there is none.
	control *trial
	// isSuperseded says that this is a control, and that the same recording has a later one.
	isSuperseded       bool
	manifest, baseline *fieldpath.Finder

	// These only save work.
	parts           func() *partIndex
	openRejection   func() *timeline.Write
	byOthers        func() *changesByOthers
	unmet           func() []Violation
	ownedInManifest func() *fieldpath.Tree[int]
}

func (j *Judge) indexTrials() {
	type controlKey struct {
		timeline *timeline.Timeline
		family   plan.Family
		planted  bool
	}
	controls := map[controlKey]*trial{}
	j.byFamily = map[plan.Family][]*trial{}
	for _, recorded := range j.timelines {
		for _, fixture := range recorded.Fixtures {
			t := newTrial(j, recorded, fixture)
			j.trials = append(j.trials, t)
			j.byFamily[t.Family] = append(j.byFamily[t.Family], t)
			if t.IsControl() {
				controls[controlKey{recorded, t.Family, t.Planted}] = t
			}
		}
	}
	for _, t := range j.trials {
		if t.control = controls[controlKey{t.timeline, t.Family, t.Planted}]; t.control == nil || t.IsControl() {
			t.isSuperseded = t.IsControl() && t.control != t
			t.control = t
		}
	}
}

func newTrial(j *Judge, recorded *timeline.Timeline, fixture *timeline.Fixture) *trial {
	t := &trial{
		Fixture: fixture, judge: j, timeline: recorded,
		manifest: &fieldpath.Finder{Object: fixture.Manifest},
		baseline: &fieldpath.Finder{Object: fixture.Baseline},
	}
	t.parts = sync.OnceValue(t.indexParts)
	t.openRejection = sync.OnceValue(t.findOpenRejection)
	t.byOthers = sync.OnceValue(t.findChangesByOthers)
	t.unmet = sync.OnceValue(t.findUnmetExpectations)
	t.ownedInManifest = sync.OnceValue(func() *fieldpath.Tree[int] { return timeline.Matching(t.Profile.Owned, t.Kind, t.Manifest) })
	return t
}

// fieldTrials are those in which violations of today's fields are looked for.
func (j *Judge) fieldTrials() []*trial {
	return slices.DeleteFunc(slices.Clone(j.trials), func(t *trial) bool { return t.Planted || !isTrusted(t.timeline) })
}

// isTrusted is false if kubeskew or the cluster broke down. What the tool did then may be no fault of its own.
func isTrusted(recorded *timeline.Timeline) bool {
	return !recorded.Aborted(record.Interrupted, record.Broken)
}

// plainCheck is the check that answers for what all of a family's fixtures have in common.
func (t *trial) plainCheck() string {
	if t.WithStatus {
		return fixtures.PlainStatus().ID
	}
	return fixtures.Plain().ID
}

// checkOf is the ID of the check that a part is for.
func (t *trial) checkOf(part *record.Part) string {
	if part.Check == fixtures.Plain().ID {
		return t.plainCheck()
	}
	return part.Check
}

// partFor is a check's share of the fixture, or nil.
func (t *trial) partFor(check string) *record.Part {
	for i := range t.Parts {
		if t.checkOf(&t.Parts[i]) == check {
			return &t.Parts[i]
		}
	}
	return nil
}

// soleCheck is the fixture's check if it has only one, or else nil.
func (t *trial) soleCheck() *fixtures.Check {
	if len(t.Parts) > 1 {
		return nil
	}
	return t.judge.checks[t.Family][t.checkOf(&t.Parts[0])]
}

// isGated says that every check in the fixture needs a feature gate.
func (t *trial) isGated() bool {
	return !slices.ContainsFunc(t.Parts, func(part record.Part) bool {
		return !t.judge.subjectOf(question{part.Check, t.Family}).needsGate()
	})
}

// wasSent says that the manifest set a path, and the server did not default it.
func (t *trial) wasSent(path fieldpath.Path) bool { return timeline.ValueAt(t.manifest, path) != nil }

// toolWrote says that the server accepted a request of the tool's for the fixture or a child. So the tool could read it.
func (t *trial) toolWrote() bool {
	return slices.ContainsFunc(t.Writes, func(write *timeline.Write) bool {
		isListed := write.Target.Role == timeline.TheFixture || write.Target.Role == timeline.Child
		return isListed && write.Request != nil && write.Stored != nil
	})
}

// succeeded says that the tool did its job, and was not stopped at any point.
func (t *trial) succeeded() bool {
	return t.Acted && t.Failure() == nil && t.openRejection() == nil
}

// violation begins one for a check of this fixture, in the fixture's first situation.
// A rule about a later write sets Situation itself, or begins with change.violation.
func (t *trial) violation(check string) Violation {
	return Violation{Check: check, Family: t.Family, Fixture: t.Fixture, Situation: t.Phases[0].Situation}
}
