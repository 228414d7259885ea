package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// Levels is plain text that gives the level on each cluster, and beside it what the level leaves out.
func Levels(r *result.Report, levels []result.Conformance) string {
	const format = "%-20s %-15s %7v %9v %9v  %s"
	var p printer
	p.line(fmt.Sprintf(format, "Kubernetes", "level", "tested", "excluded", "warnings", "scope"))
	for _, c := range levels {
		version := Line(cmp.Or(c.Cluster.ServerVersion, c.Cluster.K8s))
		p.line(fmt.Sprintf(format, version, levelName(c.Level), c.Tested, c.Excluded, c.Warnings, scope(c.Cluster)))
	}

	var reasons set[string]
	targets := map[string][]result.Target{}
	for _, c := range levels {
		reason := strings.Join(c.Why, "; ")
		reasons.add(reason)
		targets[reason] = append(targets[reason], c.Cluster.Target())
	}
	var beside facts
	for _, reason := range reasons.items {
		beside.prose("why", describeTargets(r, targets[reason])+": "+reason)
	}
	if beside = append(beside, exclusions(r, maxListedLines)...); len(beside) > 0 {
		p.line("")
		p.facts(beside)
	}
	return p.String()
}

// LevelsInBrief says on which versions each level holds.
func LevelsInBrief(r *result.Report, levels []result.Conformance) string {
	var parts []string
	for _, level := range []result.Level{result.Conformant, result.Partial, result.NotConformant} {
		var targets []result.Target
		for _, c := range levels {
			if c.Level == level {
				targets = append(targets, c.Cluster.Target())
			}
		}
		if len(targets) > 0 {
			parts = append(parts, levelName(level)+" on "+describeTargets(r, targets))
		}
	}
	return Line(strings.Join(parts, "; "))
}

func levelName(level result.Level) string { return strings.ReplaceAll(string(level), "-", " ") }

// scope says how much of Kubernetes a cluster stands for.
func scope(cluster *result.Cluster) string {
	if cluster.APIServerOnly() {
		return Line("API server only, gates " + cluster.Gates)
	}
	return Line(cluster.Backend + " cluster, gates " + cluster.Gates)
}
