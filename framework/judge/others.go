package judge

import (
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// changesByOthers is what happened to a fixture's values that is no violation, but spoils their test. The maps are by check.
type changesByOthers struct {
	// droppedByServer has the paths that the server does not store, even without the tool.
	droppedByServer map[string][]string
	// changedByCluster has a path that someone unknown changed.
	changedByCluster map[string]string
	// lostInExecStep names a step during which a new field vanished that the profile does not speak of.
	lostInExecStep map[string]string
	// allowed has the values that the profile let change: under owns, or by its own steps.
	allowed fieldpath.Tree[bool]
}

func (t *trial) findChangesByOthers() *changesByOthers {
	found := &changesByOthers{
		droppedByServer:  t.droppedByServer(),
		changedByCluster: map[string]string{},
		lostInExecStep:   map[string]string{},
	}
	for _, write := range t.Writes {
		isLater := write.Phase > 0 || t.Optional
		// A Pod differs from its template in many ways, and none of them takes a value out of the fixture.
		isControllersOwn := write.Actor == timeline.Cluster && write.Target.Role == timeline.Controlled
		if write.Stored == nil || write.Actor == timeline.Owner || isControllersOwn || isLater && write.Actor != timeline.ExecStep {
			continue
		}
		for _, c := range t.changesOf(write) {
			if c.Type != diff.Added && c.isFixturesOwn() {
				found.add(c, isLater)
			}
		}
	}
	return found
}

func (found *changesByOthers) add(c change, isLater bool) {
	switch actor := c.write.Actor; {
	case actor == timeline.ExecStep && c.isUnexplainedLoss():
		for _, check := range c.trial.checksAt(c.Path) {
			found.lostInExecStep[check] = c.write.StepName()
		}
	case isLater:
	case actor == timeline.ExecStep || actor == timeline.ProfileStep || isOwned(c):
		found.allowed.Add(c.Path, true)
	case actor == timeline.Cluster && !isExempt(changeExemptions, c) && !c.opensGateThatToolKept():
		for _, check := range c.trial.checksAt(c.Path) {
			found.changedByCluster[check] = c.Path.String()
		}
	}
}

var schedulingGates = fieldpath.MustParse("pod.spec.schedulingGates")

// opensGateThatToolKept says that a scheduling gate, which is there to be removed, went after the tool had written the Pod.
func (c change) opensGateThatToolKept() bool {
	if !c.write.Target.Kind.IsPod() || !c.kind.RelativeToPod(c.Path).HasPrefix(schedulingGates) {
		return false
	}
	return slices.ContainsFunc(c.trial.ToolWrites(), func(earlier *timeline.Write) bool {
		return earlier.Target == c.write.Target && earlier.Stored != nil && earlier.Position < c.write.Position
	})
}

// isUnexplainedLoss says that a new field vanished, and that neither the step's command nor the rest of the profile names it.
func (c change) isUnexplainedLoss() bool {
	field := c.kind.NewerField(c.Whole.Path)
	if c.Type != diff.Removed || field == nil {
		return false
	}
	return !strings.Contains(c.write.Step.Name, field.Last().Name) && !isExempt(changeExemptions, c)
}

func (t *trial) droppedByServer() map[string][]string {
	dropped := map[string][]string{}
	if t.Baseline == nil {
		return dropped
	}
	wholes := diff.Objects(t.Manifest, t.Baseline, t.Kind.ListKeys)
	if t.WithStatus {
		wholes = append(wholes, diff.Status(t.Manifest, t.Baseline, t.Kind.ListKeys)...)
	}
	isUsers := t.IsUsersOwn() || t.Kind.Sampled
	for _, whole := range wholes {
		for _, leaf := range whole.Leaves(t.Kind.ListKeys) {
			// The server rewrites and omits many values of a user's own manifest. Only one that it drops matters.
			isHarmless := isUsers && (leaf.Type != diff.Removed || timeline.IsZero(leaf.Before) || t.IsPlain())
			if leaf.Type == diff.Added || isHarmless {
				continue
			}
			for _, part := range t.partsAt(leaf.Path) {
				check := t.checkOf(part)
				dropped[check] = slices.Compact(append(dropped[check], whole.Path.String()))
			}
		}
	}
	return dropped
}

// AdditionsOutsideOwns lists, as a profile's paths, what the tool added to a fixture as it did its job, and does not own.
func (j *Judge) AdditionsOutsideOwns(fixture *timeline.Fixture) (patterns []fieldpath.Path) {
	at := slices.IndexFunc(j.byFamily[fixture.Family], func(t *trial) bool { return t.Fixture == fixture })
	t := j.byFamily[fixture.Family][at]
	for _, write := range t.ToolWrites() {
		if !t.MustAct(write.Phase) || write.Stored == nil || !write.Target.IsFixtureOrItsPods() {
			continue
		}
		for _, c := range t.changesOf(write) {
			isAddition := c.Type == diff.Added && !timeline.IsEmpty(c.After) && !fixtures.InStatus(c.Path)
			if isAddition && c.wasAskedFor() && !c.ownership().covers(c.Path) {
				patterns = append(patterns, PatternFor(fixture, c.Change, c.after.Object))
			}
		}
	}
	return patterns
}

// wasAskedFor tells what the tool added from the defaults that the server put with it.
func (c change) wasAskedFor() bool {
	requested := c.write.Requested()
	return requested == nil || timeline.ValueAt(&fieldpath.Finder{Object: c.write.Target.View(requested)}, c.Path) != nil
}
