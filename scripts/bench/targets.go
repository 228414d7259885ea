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

// A target bounds a measure. Without a unit, the bound is in times the baseline.
// With one, it is on the measure itself, less the baseline if there is one.
type target struct {
	// id picks the row on the command line.
	id, name          string
	measure, baseline *measure
	most              float64
	unit              string
	twelveVersions    bool
}

func (b *bench) targets() []target {
	twelveServers := &measure{name: "envtest, twelve servers", take: b.envtest(clusters.DefaultVersions()...)}
	oneServer := &measure{name: "envtest, one server", take: b.envtest(newest)}
	matrix := &measure{name: "the specimen's twelve versions", take: b.specimenMatrix}
	oneCheck := b.patchingWith(onNewest, noWatch, "--checks", "prestop-sleep", "--kinds", "Deployment")
	tenfold := func(outcome string, tool *specimen) target {
		return target{
			id: "tenfold-" + outcome, name: "Ten times the fixtures, " + outcome, most: 11,
			measure:  &measure{name: "ten times the fixtures", take: b.fixtures(tool, 10)},
			baseline: &measure{name: "the usual fixtures", take: b.fixtures(tool, 1)},
		}
	}
	return []target{
		{
			id: "specimen", name: "The specimen, twelve versions, `--watch 0s`", most: 2.5, twelveVersions: true,
			measure:  matrix,
			baseline: twelveServers,
		},
		{
			id: realTool, name: "Reloader, twelve versions, `--watch 0s`", most: 4, twelveVersions: true,
			measure:  &measure{name: "Reloader", take: b.realToolMatrix},
			baseline: twelveServers,
		},
		{
			id: "one-version", name: "The specimen, one version, `--watch 0s`", most: 3,
			measure:  &measure{name: "one version", take: b.patchingWith(onNewest, noWatch)},
			baseline: oneServer,
		},
		{
			id: "one-check", name: "One check of one kind, `--watch 0s`", most: 2,
			measure:  &measure{name: "one check", take: oneCheck},
			baseline: oneServer,
		},
		{
			id: "watch", name: "What the default `--watch` adds to twelve versions", most: 25, unit: "s", twelveVersions: true,
			measure:  &measure{name: "the default --watch", take: b.patchingWith()},
			baseline: matrix,
		},
		{
			id: "idle", name: "An idle cluster, with all our processes", most: 3, unit: "% of a core",
			measure: &measure{name: "idle", take: b.idlePercent},
		},
		{
			id: "rejudge", name: "`rejudge` of the specimen's twelve versions", most: 0.1, twelveVersions: true,
			measure:  &measure{name: "rejudge", take: b.rejudge},
			baseline: matrix,
		},
		tenfold("passing", &b.patching),
		tenfold("failing", &b.replacing),
		{
			id: "memory", name: "Peak memory of kubeskew's processes, two clusters up", most: 500, unit: "MB", twelveVersions: true,
			measure: &measure{name: "memory", take: b.peakMemory},
		},
	}
}

func rowIDs(targets []target) (ids []string) {
	for _, target := range targets {
		ids = append(ids, target.id)
	}
	return ids
}

// pick returns the targets with these IDs, or all if there are none.
func pick(targets []target, ids []string) ([]target, error) {
	if len(ids) == 0 {
		return targets, nil
	}
	known := rowIDs(targets)
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("there is no row %q; choose from %s", id, known)
		}
	}
	return slices.DeleteFunc(targets, func(t target) bool { return !slices.Contains(ids, t.id) }), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// value is the figure that the target bounds.
// Each round is held to its own baseline, since a shared machine's speed drifts.
func (t target) value() float64 {
	values := slices.Clone(t.measure.samples)
	if t.baseline == nil {
		return median(values)
	}
	for round, baseline := range t.baseline.samples {
		if t.unit == "" {
			values[round] /= baseline
		} else {
			values[round] -= baseline
		}
	}
	return median(values)
}

func (t target) row() (row []string, met bool) {
	value, baseline := t.value(), ""
	if t.baseline != nil {
		baseline = fmt.Sprintf("%s: %.1f s", t.baseline.name, median(t.baseline.samples))
	}
	result, most := fmt.Sprintf("%.1f %s", value, t.unit), fmt.Sprintf("%g %s", t.most, t.unit)
	if t.unit == "" {
		result, most = fmt.Sprintf("%.1f s, %.2f times", median(t.measure.samples), value), fmt.Sprintf("%g times", t.most)
	}
	return []string{t.name, result, baseline, most}, value <= t.most
}
