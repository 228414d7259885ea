package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Several checks share one fixture. This file finds the one that a changed path belongs to.

// A partIndex finds a fixture's parts by path.
type partIndex struct {
	// byValue has all that a part set, and byField only what its check is about.
	byValue, byField fieldpath.Tree[*record.Part]
	// fieldDepths has the length of each field's path.
	fieldDepths fieldpath.Tree[int]
}

func (t *trial) indexParts() *partIndex {
	index := &partIndex{}
	for i := range t.Parts {
		part := &t.Parts[i]
		for _, path := range part.Values {
			index.byValue.Add(path, part)
		}
		for _, path := range part.Fields {
			index.byField.Add(path, part)
			index.fieldDepths.Add(path, len(path))
		}
	}
	return index
}

// partsAt finds the parts that test a path or, failing that, those that set it. None means that it is the plain fixture's.
func (t *trial) partsAt(path fieldpath.Path) []*record.Part {
	setting, testing := t.parts().byValue.Overlapping(path), t.parts().byField.Overlapping(path)
	both := slices.DeleteFunc(slices.Clone(setting), func(part *record.Part) bool { return !slices.Contains(testing, part) })
	if len(both) > 0 {
		return both
	}
	if len(setting) > 0 {
		return setting
	}
	// A default that the server put inside a check's field belongs to the innermost such check.
	if around := t.parts().byField.Above(path); len(around) > 0 && !t.wasSent(path) {
		return around[len(around)-1:]
	}
	return nil
}

// checksAt is partsAt, with the plain check for what no part has.
func (t *trial) checksAt(path fieldpath.Path) (checks []string) {
	for _, part := range t.partsAt(path) {
		checks = append(checks, t.checkOf(part))
	}
	if checks == nil {
		return []string{t.plainCheck()}
	}
	return checks
}

// isInFixture says that the changed value was taken from the fixture, whatever object it is in now.
func (c change) isInFixture() bool {
	isCopied := c.write.Target.Takes(c.Path) && c.trial.baseline.Get(c.Path) != nil
	return c.isFixturesOwn() || isCopied
}

// testedField is the field around the changed value that a check is about, or else the new field, or else nil.
func (c change) testedField() fieldpath.Path {
	if c.kind.Sampled {
		return c.kind.NewerField(c.lostPartOfSample())
	}
	if !c.isInFixture() {
		return c.kind.NewerField(c.Path)
	}
	if len(c.trial.parts().byValue.Overlapping(c.Path)) == 0 && c.trial.wasSent(c.Path) {
		return nil // every fixture has this value
	}
	return c.Path[:slices.Max(append(c.trial.parts().fieldDepths.Above(c.Path), 0))]
}

// lostPartOfSample allows for a list without keys. There, an item whose values all changed shows as one that was
// removed and one that was added. What it lost is then the field that the new item lacks.
func (c change) lostPartOfSample() fieldpath.Path {
	item := c.Whole.Path
	if len(c.Path) == len(item) || item.Last().Kind != fieldpath.IndexStep || c.after.Get(item) == nil {
		return item
	}
	if field := c.Path[:len(item)+1]; c.after.Get(field) == nil {
		return field
	}
	return item
}

// A blamedCheck is a check that a change fails.
type blamedCheck struct {
	check string
	// change is cut down to the check's own field.
	change diff.Change
	gated  bool
}

func (c change) blame() (blamed []blamedCheck) {
	if c.Type == diff.Added {
		return []blamedCheck{{check: c.trial.plainCheck(), change: c.Whole}}
	}
	if !c.isInFixture() {
		return []blamedCheck{c.blameByCatalogue()}
	}
	reported := c.Whole
	if field := c.testedField(); c.Type == diff.Removed && len(field) > len(reported.Path) {
		reported.Path, reported.Before = field, c.expected.Get(field)
	}
	for _, check := range c.trial.checksAt(c.Path) {
		blamed = append(blamed, blamedCheck{check: check, change: reported})
	}
	return blamed
}

// blameByCatalogue is for a value that no check put there. It fails its field's check if the family has that.
func (c change) blameByCatalogue() blamedCheck {
	blamed := blamedCheck{check: c.trial.plainCheck(), change: c.Whole}
	j := c.trial.judge
	field, isListed := c.kind.Field(asInContainer(c.Whole.Path))
	if !isListed {
		return blamed
	}
	blamed.gated = !field.StoredOn(j.job.Version.Minor, false)
	// The checks of the status have fixtures of their own.
	if check := j.checks[c.trial.Family][field.Check]; check != nil && !check.InStatus && j.job.Tries(check, c.trial.Family) {
		blamed.check = field.Check
	}
	return blamed
}

// asInContainer lets an ephemeral container's fields count for the checks of a container's.
func asInContainer(path fieldpath.Path) fieldpath.Path {
	path, _ = path.Rebase(fieldpath.Fields("spec", "ephemeralContainers"), fieldpath.Fields("spec", "containers"))
	return path
}
