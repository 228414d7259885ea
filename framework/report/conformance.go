package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Levels is plain text that gives the level on each cluster, and beside it what the level leaves out.
func Levels(r *result.Report, levels []result.Conformance) string {
	const format = "%-20s %-15s %7v %9v %9v  %s"
	var p printer
	p.line(fmt.Sprintf(format, "Kubernetes", "level", "tested", "excluded", "warnings", "scope"))
	for _, c := range levels {
		version := display.Line(cmp.Or(c.Cluster.ServerVersion, c.Cluster.K8s))
		p.line(fmt.Sprintf(format, version, levelName(c.Level), c.Tested, c.Excluded, c.Warnings, scope(r, c)))
	}

	var why linesByTarget
	for _, c := range levels {
		for _, reason := range c.Why {
			why.add(c.Cluster.Target(), reason)
		}
	}
	var beside facts
	beside.prose("why", why.prefixed(r)...)
	if beside = slices.Concat(beside, coverage(r, levels, maxListedLines), exclusions(r, maxListedLines)); len(beside) > 0 {
		p.line("")
		p.facts(beside)
	}
	return p.String()
}

// LevelsInBrief says on which versions each level holds, and what the levels leave out.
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
	return display.Line(withLimits(strings.Join(parts, "; "), limits(r, levels...)))
}

func levelName(level result.Level) string { return strings.ReplaceAll(string(level), "-", " ") }

// scope says how much of Kubernetes, and of the tool, a level stands for.
func scope(r *result.Report, c result.Conformance) string {
	servers := c.Cluster.Backend + " cluster"
	if c.Cluster.APIServerOnly() {
		servers = "API server only"
	}
	return display.Line(strings.Join(append([]string{servers, "gates " + c.Cluster.Gates}, limits(r, c)...), ", "))
}
