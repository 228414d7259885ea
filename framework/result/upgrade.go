package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// FirstRules tried only objects that are created while the tool runs. Their reports name no rules.
const FirstRules Rules = 1

// upgrade fills in what a report of the first rules left unsaid, so that no other code need know of them.
func (r *Report) upgrade() {
	r.Rules = cmp.Or(r.Rules, FirstRules)
	r.Tool.Upgrade(r.Rules)
	if r.Rules != FirstRules {
		return
	}
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		cluster.unlistedSituations = []Situation{Created}
		if cluster.Shard != nil {
			markVendorsWord(cluster.Shard.Artifacts, r.Tool.Artifacts)
		}
	}
}

// rulesMismatch says why a run under other rules than today's cannot show conformance.
func (r *Report) rulesMismatch() []string {
	switch {
	case r.Rules == FirstRules:
		return []string{"the run was made under rules 1, which tried only newly created objects: run it again with this kubeskew"}
	case r.Rules != CurrentRules:
		return []string{fmt.Sprintf("the run was made under rules %d: use a newer kubeskew", r.Rules)}
	}
	return nil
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
