package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// FirstRules tried only objects that are created while the tool runs. Their reports name no rules.
	FirstRules Rules = 1
	// secondRules had six situations and no --watch. Their checks name no fields, so any owned one lowers the level.
	secondRules Rules = 2
)

// upgrade fills in what a report of earlier rules left unsaid, so that no other code need know of them.
func (r *Report) upgrade() {
	r.Rules = cmp.Or(r.Rules, FirstRules)
	r.Tool.Upgrade(r.Rules)
	metOnlyManifests := r.Tool.Type == "filter" || r.Tool.Type == "deployer"
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		if r.Rules <= secondRules && metOnlyManifests {
			cluster.SituationsNotApplicable = Situations()
		}
		if r.Rules != FirstRules {
			continue
		}
		cluster.unlistedSituations = []Situation{Created}
		if cluster.Shard != nil {
			markVendorsWord(cluster.Shard.Artifacts, r.Tool.Artifacts)
		}
	}
}

// rulesMismatch says why a run under other rules than those of its levels cannot show conformance.
func (r *Report) rulesMismatch() []string {
	const again = ": run it again with this kubeskew"
	switch r.Rules {
	case r.LevelRules():
		return nil
	case FirstRules:
		return []string{"the run was made under rules 1, which tried only newly created objects" + again}
	case secondRules:
		return []string{"the run was made under rules 2, which tried fewer situations and did not watch for late writes" + again}
	}
	return []string{fmt.Sprintf("the run was made under rules %d: use a newer kubeskew", r.Rules)}
}

// Upgrade fills in what a run under the given rules left unsaid of its tool.
func (t *Tool) Upgrade(rules Rules) {
	if rules == FirstRules {
		markVendorsWord(t.Artifacts, t.Artifacts)
	}
}

// markVendorsWord marks each binary that was not itself started, as a wrapper with another digest shows.
func markVendorsWord(artifacts, ofTool []Artifact) {
	for i, artifact := range artifacts {
		startedInstead := func(other Artifact) bool { return other.Kind == "wrapper" && other.Digest != artifact.Digest }
		if artifact.Kind == "binary" && slices.ContainsFunc(ofTool, startedInstead) {
			artifacts[i].VendorsWord = true
		}
	}
}

// Under the first rules, the names in fixtures lacked the prefix "kubeskew". An old report's
// paths must still match its evidence, so they are not upgraded, but compared without the prefix.
var fixtureNamePrefixes = strings.NewReplacer("[name=kubeskew-", "[name=", "[mountPath=/kubeskew/", "[mountPath=/")

// comparablePath is the same for one field in the reports of all releases.
func comparablePath(path string) string { return fixtureNamePrefixes.Replace(path) }
