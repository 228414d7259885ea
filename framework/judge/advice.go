package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const adviceLines = 5

// ownsAdvice gives the lines that would let the tool change these paths.
func ownsAdvice(kind fixtures.Kind, paths []fieldpath.Path) string {
	lines := patterns(kind, paths)
	return "If that is meant, add to owns:\n  - " + strings.Join(lines[:min(len(lines), adviceLines)], "\n  - ")
}

// patterns words paths so that they hold for every fixture, kind and container.
func patterns(kind fixtures.Kind, paths []fieldpath.Path) (lines []string) {
	if len(paths) == 0 {
		return nil
	}
	// A tool may spell a fixture's name otherwise in a variable.
	fixtureName := regexp.MustCompile(`(?i)(future[-_])?` + kind.Name + `[-_]\d{5}`)
	for _, path := range paths {
		path = slices.Clone(path)
		if kind.HasPod && (len(kind.PodPath) > 0 || path[0].Name == "spec") {
			path, _ = path.Rebase(kind.PodPath, fieldpath.Fields("pod"))
		}
		for i, step := range path {
			if step.Kind == fieldpath.IndexStep || step.Kind == fieldpath.KeyStep && i < len(path)-1 {
				path[i] = fieldpath.Step{Kind: fieldpath.AnyStep}
			}
		}
		lines = append(lines, fixtureName.ReplaceAllString(path.String(), "*"))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Notes tell of what is no fault, but worth knowing.
func (e *Evidence) Notes() []string {
	var added []string
	for _, f := range e.fixtures {
		if j := f.judge(); e.broke == nil && j.acted && j.damage.of == nil {
			added = append(added, patterns(f.kind, j.additions)...)
		}
	}
	slices.Sort(added)
	notes := slices.Clone(e.notes)
	for _, pattern := range slices.Compact(added) {
		notes = append(notes, "the tool adds a value outside owns; if that is meant, add to owns: "+pattern)
	}
	return notes
}
