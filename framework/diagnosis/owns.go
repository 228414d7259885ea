package diagnosis

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// The lines that are offered for owns must work when they are pasted, for every fixture and every run.

func ownsAdvice(lines []string) string {
	return "If that is meant, add to owns:\n  - " + strings.Join(lines, "\n  - ")
}

// looksDeliberate is never true if the tool lost a field that it may not know.
func (e *Explainer) looksDeliberate(violation judge.Violation) bool {
	if violation.Rule != judge.ValueDamaged || violation.Fixture.Consent != timeline.OptedIn || isStale(violation) {
		return false
	}
	if role := violation.Target.Role; role != timeline.TheFixture && role != timeline.Child && role != timeline.Controlled {
		return false
	}
	switch violation.Change.Type {
	case diff.Changed:
		return true
	case diff.Removed:
		isAccident := e.mayNotKnow(violation) || wentWithItsParent(violation) || sharesFirstKey(violation)
		return !isAccident || len(newHandlers(violation)) > 0
	}
	return false
}

// wentWithItsParent says that a value was lost because something above it was replaced as a whole.
func wentWithItsParent(violation judge.Violation) bool {
	request, lost := violation.Write.Request, violation.Target.PathIn(violation.Change.Path)
	var patch []byte
	switch call := callAtFault(violation); {
	case call != nil:
		patch = call.Patch
	case request == nil || request.Verb != "patch":
		return false
	case request.PatchType == types.JSONPatchType:
		patch = request.Body
	default:
		isMergePatch := request.PatchType == types.MergePatchType || request.PatchType == ""
		return isMergePatch && resendsListAround(request.Body, lost)
	}
	return slices.ContainsFunc(replay.Operations(patch), func(operation replay.Operation) bool {
		path := operation.Path
		insertsItem := operation.Op == "add" && len(path) > 0 && path.Last().Kind != fieldpath.FieldStep
		overwrites := operation.Op == "replace" || operation.Op == "add" && !insertsItem
		return overwrites && len(path) < len(lost) && lost.Generic().HasPrefix(path)
	})
}

// findOwnsToAdd lists the paths of every change that looks deliberate.
func (e *Explainer) findOwnsToAdd() []string {
	seen := patternsByFixture{}
	for _, violation := range e.judge.AllViolations() {
		if !e.looksDeliberate(violation) {
			continue
		}
		changes := append(newHandlers(violation), timeline.Change{Change: violation.Change, Whole: violation.Change})
		for _, change := range changes {
			seen.add(violation.Fixture, judge.PatternFor(violation.Fixture, change, nil))
		}
	}
	return seen.lines()
}

// additionsOutsideOwns lists what the tool added to some fixtures without owning it.
func (e *Explainer) additionsOutsideOwns(chosen func(*timeline.Fixture) bool) []string {
	seen := patternsByFixture{}
	for _, fixture := range e.fixtures() {
		if !fixture.Planted && chosen(fixture) {
			seen.add(fixture, e.judge.AdditionsOutsideOwns(fixture)...)
		}
	}
	return seen.lines()
}

// learnedOwns lists what the tool was taken to own, for want of owns.
func (e *Explainer) learnedOwns() []string {
	seen := patternsByFixture{}
	for _, learned := range e.judge.Learned() {
		seen.add(learned.Fixture, learned.Pattern)
	}
	return seen.lines()
}

// patternsByFixture has, for the text of each pattern, the fixtures on which it was seen.
type patternsByFixture map[string]map[*timeline.Fixture]bool

func (seen patternsByFixture) add(fixture *timeline.Fixture, patterns ...fieldpath.Path) {
	for _, pattern := range patterns {
		text := pattern.String()
		if seen[text] == nil {
			seen[text] = map[*timeline.Fixture]bool{}
		}
		seen[text][fixture] = true
	}
}

// lines gives the patterns as a profile would have them.
func (seen patternsByFixture) lines() (lines []string) {
	for text := range seen {
		lines = append(lines, seen.withoutGeneratedName(text))
	}
	return forBothLists(lines)
}

// withoutGeneratedName puts a wildcard where a name differs for each fixture, as in token-3fa9 and token-77c1.
func (seen patternsByFixture) withoutGeneratedName(text string) string {
	name := strings.TrimRight(text, `"]`)
	stem, ending := name[:strings.LastIndexAny(name, `-_./="`)+1], text[len(name):]
	if len(seen[text]) > 1 || ending == "" {
		return text
	}
	for other, fixtures := range seen {
		isSibling := other != text && strings.HasPrefix(other, stem) && len(other) == len(text)
		if isSibling && len(fixtures) == 1 && !maps.Equal(fixtures, seen[text]) {
			return stem + "*" + ending
		}
	}
	return text
}

// forBothLists shortens a path that is listed for both containers and initContainers to one that starts with "container".
func forBothLists(lines []string) (short []string) {
	const containers, initContainers = "pod.spec.containers[", "pod.spec.initContainers["
	for _, line := range lines {
		rest := strings.TrimPrefix(strings.TrimPrefix(line, containers), initContainers)
		if slices.Contains(lines, containers+rest) && slices.Contains(lines, initContainers+rest) {
			line = fixtures.EitherContainer + strings.TrimPrefix("["+rest, "[*]")
		}
		short = append(short, line)
	}
	slices.Sort(short)
	return slices.Compact(short)
}
