package judge

import (
	"maps"
	"slices"
)

// RuleNames lists the rules in their order.
func RuleNames() (names []string) {
	for _, rule := range rules {
		names = append(names, rule.name)
	}
	return names
}

// MechanismsWithRemedy lists those for which the judge has advice.
func MechanismsWithRemedy() []string { return slices.Sorted(maps.Keys(remedies)) }
