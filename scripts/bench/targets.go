package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/clusters"
)

var newest = clusters.Version{Minor: clusters.LastDefaultMinor}

// A measure has one sample for each round.
type measure struct {
	name    string
	take    func(context.Context) (float64, error)
	samples []float64
}

// A target bounds a measure: in times its baseline, or else in its unit.
type target struct {
	name              string
	measure, baseline *measure
	most              float64
	unit              string
}

func (b *bench) targets() []target {
	envtest := &measure{name: "envtest, twelve servers", take: b.envtest(clusters.DefaultVersions()...)}
	matrix := &measure{name: "the patching specimen's run", take: b.specimenMatrix}
	tenfold := func(name string, tool *specimen) target {
		return target{
			name: "Ten times the fixtures, " + name, most: 11,
			measure:  &measure{name: "ten times the fixtures", take: b.fixtures(tool, 10)},
			baseline: &measure{name: "the usual fixtures", take: b.fixtures(tool, 1)},
		}
	}
	return []target{
		{name: "The patching specimen, eight kinds, twelve versions", measure: matrix, baseline: envtest, most: 2},
		{name: "`rejudge` of those twelve versions", measure: &measure{name: "rejudge", take: b.rejudge}, baseline: matrix, most: 0.1},
		{name: "Reloader, twelve versions", measure: &measure{name: "Reloader", take: b.realToolMatrix}, baseline: envtest, most: 3},
		{
			name: "One version with `--checks plain`", most: 2,
			measure:  &measure{name: "--checks plain", take: b.plainOnly},
			baseline: &measure{name: "envtest, one server", take: b.envtest(newest)},
		},
		tenfold("passing", &b.patching),
		tenfold("failing", &b.replacing),
		{name: "Peak memory of kubeskew's processes, two clusters up", measure: &measure{name: "memory", take: b.peakMemory}, most: 500, unit: "MB"},
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (t target) row() (row []string, met bool) {
	value := median(t.measure.samples)
	if t.baseline == nil {
		return []string{t.name, fmt.Sprintf("%.0f %s", value, t.unit), "", fmt.Sprintf("%g %s", t.most, t.unit)}, value < t.most
	}
	// Each round is held to its own baseline, since a shared machine's speed drifts.
	ratios := slices.Clone(t.measure.samples)
	for round := range ratios {
		ratios[round] /= t.baseline.samples[round]
	}
	times := median(ratios)
	baseline := fmt.Sprintf("%s: %.1f s", t.baseline.name, median(t.baseline.samples))
	return []string{t.name, fmt.Sprintf("%.1f s, %.2f times", value, times), baseline, fmt.Sprintf("%g times", t.most)}, times <= t.most
}
