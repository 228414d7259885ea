package result

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Move says where the logs and evidence of a shard's cluster belong in the merged report's folder.
type Move struct {
	Shard    *Report
	From, To string
}

// Merge joins reports that tested the same thing on different clusters.
func Merge(shards []*Report) (*Report, []Move, error) {
	if len(shards) == 0 {
		return nil, nil, errors.New("there is no report to merge")
	}
	for i, shard := range shards {
		for _, earlier := range shards[:i] {
			if difference := differ(earlier, shard); difference != "" {
				return nil, nil, fmt.Errorf("%s and %s cannot be merged: %s", earlier.Folder, shard.Folder, difference)
			}
		}
	}
	first := shards[0]
	m := merger{
		merged: &Report{Rules: first.Rules, Started: first.Started, Suite: first.Suite, Profile: first.Profile, Options: first.Options,
			Tool: Tool{Name: first.Tool.Name, Type: first.Tool.Type}},
		sources: map[Target]*Report{},
	}
	for _, shard := range shards {
		m.addHeader(shard)
		if err := m.addClusters(shard); err != nil {
			return nil, nil, err
		}
	}
	// A report may itself be a merge, with a gap that another one fills.
	for _, shard := range shards {
		for _, cluster := range shard.Clusters {
			if cluster.Error == missingShard {
				m.merged.markIfMissing(cluster.Target())
			}
		}
	}
	m.merged.Finish()
	return m.merged, m.moves, nil
}

type merger struct {
	merged  *Report
	sources map[Target]*Report
	moves   []Move
}

func (m *merger) addHeader(shard *Report) {
	r := m.merged
	if shard.Started.Before(r.Started) {
		r.Started = shard.Started
	}
	if r.Baseline == nil {
		r.Baseline = shard.Baseline
	}
	r.Seconds = max(r.Seconds, shard.Seconds)
	// The merged report gets the shortest --settle and --watch, so that its levels claim no more than every shard showed.
	if duration(shard.Options.Settle) < duration(r.Options.Settle) {
		r.Options.Settle = shard.Options.Settle
	}
	if shard.Options.WatchTime() < r.Options.WatchTime() {
		r.Options.Watch = shard.Options.Watch
	}
	r.Profile.OperationsLeftOut = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Profile.OperationsLeftOut, shard.Profile.OperationsLeftOut))))
	r.Tool.Version = cmp.Or(r.Tool.Version, shard.Tool.Version)
	r.Tool.Library = cmp.Or(r.Tool.Library, shard.Tool.Library)
	r.Tool.ControllerRuntime = cmp.Or(r.Tool.ControllerRuntime, shard.Tool.ControllerRuntime)
	for _, artifact := range shard.Tool.Artifacts {
		if !slices.ContainsFunc(r.Tool.Artifacts, func(a Artifact) bool { return a.Kind == artifact.Kind && a.id() == artifact.id() }) {
			r.Tool.Artifacts = append(r.Tool.Artifacts, artifact)
		}
	}
	for _, input := range shard.Inputs {
		if !slices.Contains(r.Inputs, input) {
			r.Inputs = append(r.Inputs, input)
		}
	}
	for _, check := range shard.Checks {
		if i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.ID == check.ID }); i >= 0 {
			r.Checks[i].Instances = max(r.Checks[i].Instances, check.Instances)
		} else {
			r.Checks = append(r.Checks, check)
		}
	}
}

func (m *merger) addClusters(shard *Report) error {
	for _, cluster := range shard.Clusters {
		target := cluster.Target()
		if cluster.Error == missingShard {
			continue
		}
		if earlier := m.sources[target]; earlier != nil {
			if !agreeOn(target, earlier, shard) {
				return fmt.Errorf("%s and %s cannot be merged: both have %s, with different results; leave one out", earlier.Folder, shard.Folder, target)
			}
			continue
		}
		m.sources[target] = shard
		if cluster.Shard == nil {
			cluster.Shard = &Shard{SuiteDigest: shard.Suite.Digest, Command: shard.Options.Command, Artifacts: shard.Tool.Artifacts}
		}
		move := Move{shard, cluster.Dir, m.freeDir(target)}
		if cluster.Dir != "" {
			cluster.Dir, m.moves = move.To, append(m.moves, move)
		}
		m.merged.Clusters = append(m.merged.Clusters, cluster)
		for i := range shard.Results {
			if shard.Results[i].Target() == target {
				m.merged.Results = append(m.merged.Results, move.apply(shard.Results[i]))
			}
		}
	}
	return nil
}

func (m *merger) freeDir(target Target) string {
	dir := target.Backend + "-" + target.K8s
	if slices.ContainsFunc(m.moves, func(move Move) bool { return move.To == dir }) {
		dir += "-gates-" + target.Gates
	}
	return dir
}

func (move Move) apply(r Result) Result {
	if r.Diagnosis != nil {
		diagnosis := *r.Diagnosis
		for _, file := range []*string{&diagnosis.Manifest, &diagnosis.RequestFile} {
			if rest, ok := strings.CutPrefix(*file, move.From+"/"); ok {
				*file = path.Join(move.To, rest)
			}
		}
		r.Diagnosis = &diagnosis
	}
	return r
}

// agreeOn says that either of two reports may stand for a cluster that both have.
func agreeOn(target Target, a, b *Report) bool {
	bothOrNeitherFinished := (a.cluster(target).Error == "") == (b.cluster(target).Error == "")
	differs := func(pair Pair) bool { return pair.target() == target && !pair.interchangeable() }
	return bothOrNeitherFinished && !slices.ContainsFunc(pairUp(a, b), differs)
}
