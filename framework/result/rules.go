package result

import (
	"cmp"
	"time"
)

// Rules is a version of what a run tries, and of what a level asks of it.
type Rules int

// CurrentRules watch for late writes, and count an owned or declined field against the level only if it is new.
const CurrentRules Rules = 3

// The defaults of --settle and --watch, and the least that conformance needs.
const (
	DefaultSettle = 2 * time.Second
	DefaultWatch  = 35 * time.Second
)

// LevelRules are those by which the report's levels are worked out.
func (r *Report) LevelRules() Rules { return cmp.Or(r.SignedUnder, CurrentRules) }

// SettledBriefly says that the run could have missed a late write which the default would have seen.
func (o Options) SettledBriefly() bool { return duration(o.Settle) < DefaultSettle }

// WatchedBriefly says the same of --watch, on one cluster.
func (r *Report) WatchedBriefly(cluster *Cluster) bool {
	return cluster.WatchApplies && r.Options.WatchTime() < DefaultWatch
}

// WatchTime is zero for a run under earlier rules.
func (o Options) WatchTime() time.Duration { return duration(o.Watch) }

func duration(text string) time.Duration {
	parsed, _ := time.ParseDuration(text) // one that cannot be read counts as none
	return parsed
}
