package trial

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const adviceLines = 5

// OwnsAdvice gives the lines that would let the tool change these paths.
func OwnsAdvice(kind fixtures.Kind, paths []fieldpath.Path) string {
	lines := patterns(kind, paths)
	return "If that is meant, add to owns:\n  - " + strings.Join(lines[:min(len(lines), adviceLines)], "\n  - ")
}

// caseName finds a fixture's name, also as tools spell it in a variable.
var caseName = regexp.MustCompile(`(?i)(future[-_])?(pod|deployment|replicaset|statefulset|daemonset|replicationcontroller|job|cronjob|service)[-_]\d{5}`)

// patterns words paths so that they hold for every fixture, kind and container.
func patterns(kind fixtures.Kind, paths []fieldpath.Path) (lines []string) {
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
		lines = append(lines, caseName.ReplaceAllString(path.String(), "*"))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Notes tell of what is no fault, but worth knowing.
func (s *Session) Notes() []string {
	var added []string
	for _, sub := range s.tracker.all() {
		if j := sub.judge(); s.trouble == nil && j.acted && len(j.damage) == 0 {
			added = append(added, patterns(sub.kind, j.additions)...)
		}
	}
	slices.Sort(added)
	notes := slices.Clone(s.notes)
	for _, pattern := range slices.Compact(added) {
		notes = append(notes, "the tool adds a value outside owns; if that is meant, add to owns: "+pattern)
	}
	return notes
}
