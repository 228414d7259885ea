package result

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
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
		merged: &Report{Started: first.Started, Suite: first.Suite, Profile: first.Profile, Options: first.Options,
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
				m.merged.Expect(cluster.Target())
			}
		}
	}
	m.merged.Finish()
	return m.merged, m.moves, nil
}

const missingShard = "no report of this version and back end was among those merged"

// Expect makes the report inconclusive if it lacks a cluster. Any patch release
// stands for its minor, and any gates for those asked.
func (r *Report) Expect(target Target) {
	if slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Backend == target.Backend && c.Is(target.K8s) }) {
		return
	}
	r.Clusters = append(r.Clusters, Cluster{K8s: target.K8s, Backend: target.Backend, Gates: target.Gates, Error: missingShard})
	ran := map[string]bool{}
	for i := range r.Results {
		ran[r.Results[i].Check] = true
	}
	for _, check := range r.Checks {
		if ran[check.ID] {
			identity := Identity{Check: check.ID, K8s: target.K8s, Backend: target.Backend, Gates: target.Gates}
			r.Results = append(r.Results, Result{Identity: identity, Outcome: Inconclusive, Reason: Missing})
		}
	}
	r.Finish()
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
	r.Seconds = max(r.Seconds, shard.Seconds)
	r.Tool.Version = cmp.Or(r.Tool.Version, shard.Tool.Version)
	r.Tool.Library = cmp.Or(r.Tool.Library, shard.Tool.Library)
	r.Tool.ControllerRuntime = cmp.Or(r.Tool.ControllerRuntime, shard.Tool.ControllerRuntime)
	for _, artifact := range shard.Tool.Artifacts {
		if !slices.ContainsFunc(r.Tool.Artifacts, func(a Artifact) bool { return a.Kind == artifact.Kind && a.id() == artifact.id() }) {
			r.Tool.Artifacts = append(r.Tool.Artifacts, artifact)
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
			if !reflect.DeepEqual(earlier.answersOn(target), shard.answersOn(target)) {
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

// answersOn gives a cluster's results without the words, which name things that differ from run to run.
func (r *Report) answersOn(target Target) (answers []Result) {
	for _, cluster := range r.Clusters {
		if cluster.Target() == target && cluster.Error != "" {
			answers = append(answers, Result{Outcome: Inconclusive})
		}
	}
	for _, one := range r.Results {
		if one.Target() == target {
			one.Message, one.Diagnosis = "", nil
			answers = append(answers, one)
		}
	}
	return answers
}

// differ says how two reports did not test the same thing, if so.
func differ(a, b *Report) string {
	for _, pair := range []struct {
		what, a, b string
		// An image does not tell what a local binary does.
		mayBeUnknown bool
	}{
		{"tools", a.Tool.Name, b.Tool.Name, false},
		{"tool builds", a.Tool.Version, b.Tool.Version, true},
		{"tool builds", a.Tool.Library, b.Tool.Library, true},
		{"profiles", a.Profile.Digest, b.Profile.Digest, false},
		{"catalogues", a.Suite.CatalogueDigest, b.Suite.CatalogueDigest, false},
		{"versions of kubeskew", a.Suite.Version, b.Suite.Version, false},
		{"values of --checks", a.Options.Checks, b.Options.Checks, false},
		{"values of --strict", fmt.Sprint(a.Options.Strict), fmt.Sprint(b.Options.Strict), false},
	} {
		if pair.a != pair.b && (!pair.mayBeUnknown || pair.a != "" && pair.b != "") {
			return fmt.Sprintf("they are from different %s (%q and %q)", pair.what, pair.a, pair.b)
		}
	}
	return differInArtifacts(a.Tool.Artifacts, b.Tool.Artifacts)
}

// differInArtifacts allows that one shard ran a local binary and the other an
// image, each with files of its own. What both have must be the same.
func differInArtifacts(a, b []Artifact) string {
	const format = "they are from different tool builds (%s %s and %s)"
	inA, inB := idsByKind(a), idsByKind(b)
	sameWay := (inA["image"] == "") == (inB["image"] == "")
	for _, kind := range slices.Sorted(maps.Keys(inA)) {
		isProgram := kind == "binary" || kind == "wrapper" || kind == "image"
		if (sameWay || isProgram) && inB[kind] != "" && inA[kind] != inB[kind] {
			return fmt.Sprintf(format, kind, inA[kind], inB[kind])
		}
	}
	for _, x := range a {
		for _, y := range b {
			if x.Kind == y.Kind && x.Name == y.Name && inA[x.Kind] != inB[y.Kind] && x.Digest != y.Digest {
				return fmt.Sprintf(format, x.Name, x.Digest, y.Digest)
			}
		}
	}
	return ""
}

// id is the digest, or the name of an image that is not pinned.
func (a Artifact) id() string { return cmp.Or(a.Digest, a.Name) }

func idsByKind(artifacts []Artifact) map[string]string {
	joined := map[string]string{}
	byID := func(a, b Artifact) int { return strings.Compare(a.id(), b.id()) }
	for _, artifact := range slices.SortedFunc(slices.Values(artifacts), byID) {
		joined[artifact.Kind] = strings.TrimSpace(joined[artifact.Kind] + " " + artifact.id())
	}
	return joined
}

// ArtifactsOn gives what made up the tool on one cluster.
func (r *Report) ArtifactsOn(cluster *Cluster) []Artifact {
	if cluster.Shard != nil {
		return cluster.Shard.Artifacts
	}
	return r.Tool.Artifacts
}
