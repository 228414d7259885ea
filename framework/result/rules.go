package result

import "time"

// Rules is a version of what a run tries, and of what a level asks of it.
type Rules int

// CurrentRules try every situation, and count what was left out against the level.
const CurrentRules Rules = 2

// DefaultSettle is the default of --settle, and the least that conformance needs.
const DefaultSettle = 2 * time.Second

// SettledBriefly says that the run could have missed a late write which the default would have seen.
func (o Options) SettledBriefly() bool { return o.settle() < DefaultSettle }

func (o Options) settle() time.Duration {
	settle, _ := time.ParseDuration(o.Settle) // one that cannot be read counts as none
	return settle
}
