package report

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// linesByTarget gathers lines, each with the clusters on which it holds.
type linesByTarget struct {
	lines   set[string]
	targets map[string][]result.Target
}

func (l *linesByTarget) add(target result.Target, line string) {
	if l.targets == nil {
		l.targets = map[string][]result.Target{}
	}
	l.lines.add(line)
	if !slices.Contains(l.targets[line], target) {
		l.targets[line] = append(l.targets[line], target)
	}
}

// describe names the versions before each line that does not hold on all clusters.
func (l *linesByTarget) describe(r *result.Report, clusters int) (lines []string) {
	for _, line := range l.lines.items {
		if targets := l.targets[line]; len(targets) < clusters {
			line = "on " + describeTargets(r, targets) + ", " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// prefixed names the versions before every line.
func (l *linesByTarget) prefixed(r *result.Report) (lines []string) {
	for _, line := range l.lines.items {
		lines = append(lines, describeTargets(r, l.targets[line])+": "+line)
	}
	return lines
}
