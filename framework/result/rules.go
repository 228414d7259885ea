package result

import (
	"cmp"
	"time"
)

// Rules is a version of what a run tries, and of what a level asks of it.
type Rules int

// The versions of the rules.
const (
	// FirstRules tried only objects that are created while the tool runs.
	FirstRules Rules = 1
	// CurrentRules try every situation, and count what was left out against the level.
	CurrentRules Rules = 2
)

// DefaultSettle is the default of --settle, and the least that conformance needs.
const DefaultSettle = 2 * time.Second

// MadeUnder gives the rules of the run.
func (r *Report) MadeUnder() Rules { return cmp.Or(r.Rules, FirstRules) }

// LevelRules gives the rules by which the levels are worked out.
func (r *Report) LevelRules() Rules { return cmp.Or(r.SignedUnder, CurrentRules) }

// SettledBriefly says that the run could have missed a late write which the default would have seen.
func (o Options) SettledBriefly() bool { return o.settle() < DefaultSettle }

func (o Options) settle() time.Duration {
	settle, _ := time.ParseDuration(o.Settle) // one that cannot be read counts as none
	return settle
}
