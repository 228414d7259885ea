package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

type variantAndKind struct{ variant, kind string }

// A LearnedPath is a place that the tool owns because it adds or changes it on the plain fixture.
type LearnedPath struct {
	// Pattern is as a profile would have it.
	Pattern fieldpath.Path
	Fixture *timeline.Fixture
}

// Learned lists what the tool was taken to own, for the variants that have no owns.
func (j *Judge) Learned() (all []LearnedPath) {
	for _, paths := range j.learned {
		all = append(all, paths...)
	}
	return all
}

func (j *Judge) learnOwns() {
	j.learned = map[variantAndKind][]LearnedPath{}
	for _, t := range j.fieldTrials() {
		if !t.IsControl() || !t.Profile.LearnsOwns || t.Family.OptedOut {
			continue
		}
		key := variantAndKind{t.Family.Variant, t.Family.Kind}
		for _, write := range t.ToolWrites() {
			for _, change := range write.Changes() {
				if showsToolsJob(write, change) {
					pattern := inEveryContainer(PatternFor(t.Fixture, change, write.Target.View(write.Stored)))
					j.learned[key] = append(j.learned[key], LearnedPath{pattern, t.Fixture})
				}
			}
		}
	}
}

// showsToolsJob is never true of a removal. Nor of what the tool adds to a child, which is a default of its
// own: that gives it no right to override a value that the user did set.
func showsToolsJob(write *timeline.Write, change timeline.Change) bool {
	if write.Phase > 0 || write.Stored == nil || write.Step != nil && len(write.Step.Edits) > 0 {
		return false
	}
	switch write.Target.Role {
	case timeline.TheFixture, timeline.Controlled:
		return change.Type == diff.Changed || change.Type == diff.Added && !timeline.IsEmpty(change.After)
	case timeline.Child:
		return change.Type == diff.Changed && !strings.Contains(fmt.Sprint(change.After), fixtures.UpdateMark)
	}
	return false
}

// PatternFor writes a changed path as a profile would, so that it fits every fixture and kind. after is the changed object.
// The fixture's own list items and names become wildcards. An item that the tool added keeps its name.
func PatternFor(fixture *timeline.Fixture, change timeline.Change, after timeline.Object) fieldpath.Path {
	path := slices.Clone(change.Path)
	baseline := fieldpath.Finder{Object: fixture.Baseline}
	for i, step := range change.Path {
		isAdded := change.Type == diff.Added && i >= len(change.Whole.Path)-1
		if step.Kind != fieldpath.FieldStep && isAdded {
			path = append(path[:i], addedItem(step, fieldpath.Get(after, change.Path[:i+1])))
			break
		}
		isFixturesKey := strings.Contains(step.Name, "kubeskew") && baseline.Get(change.Path[:i+1]) != nil
		if step.Kind != fieldpath.FieldStep {
			path[i] = fieldpath.Step{Kind: fieldpath.AnyStep}
		} else if isFixturesKey {
			path[i] = fieldpath.Field("*")
		}
	}
	// A tool may spell the fixture's name in capitals, as the name of a variable.
	name := regexp.MustCompile("(?i)" + strings.ReplaceAll(regexp.QuoteMeta(fixture.Name), "-", "[-_]"))
	if withoutName, err := fieldpath.Parse(name.ReplaceAllString(path.String(), "*")); err == nil {
		path = withoutName
	}
	return fixture.Kind.RelativeToPod(path)
}

// addedItem names an item of a list without keys, such as a toleration, by its content.
func addedItem(step fieldpath.Step, item any) fieldpath.Step {
	if step.Kind == fieldpath.IndexStep {
		step = fieldpath.ItemStep([]string{"name", "key"}, item, 0)
	}
	if step.Kind == fieldpath.IndexStep {
		return fieldpath.Step{Kind: fieldpath.AnyStep}
	}
	return step
}

var anyContainer = fieldpath.MustParse("pod.spec.containers[*]")

// inEveryContainer extends a pattern to the init containers, of which the plain fixture has none.
func inEveryContainer(pattern fieldpath.Path) fieldpath.Path {
	pattern, _ = pattern.Rebase(anyContainer, fieldpath.Fields(fixtures.EitherContainer))
	return pattern
}
