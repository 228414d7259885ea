package certificate

import (
	"cmp"
	"fmt"

	"github.com/kubeskew/kubeskew/framework/result"
)

// upgrade fills in what a statement of the first rules left unsaid, as reading its report does.
func (s *statement) upgrade() {
	s.Predicate.Rules = cmp.Or(s.Predicate.Rules, result.FirstRules)
	s.Predicate.LevelRules = cmp.Or(s.Predicate.LevelRules, result.FirstRules)
	s.Predicate.Tool.Upgrade(s.Predicate.Rules)
}

// applyRules has the report work out its levels by the rules under which they were signed.
// Those may be later than the run's, never earlier.
func (s statement) applyRules(r *result.Report) error {
	run, levels := s.Predicate.Rules, s.Predicate.LevelRules
	switch {
	case levels > result.CurrentRules:
		return fmt.Errorf("the certificate was issued under rules %d, and this kubeskew knows %d: use a newer one", levels, result.CurrentRules)
	case run != r.Rules || levels < run:
		return fmt.Errorf("the statement has rules %d and levelRules %d, but the run was made under rules %d", run, levels, r.Rules)
	}
	r.SignedUnder = levels
	return nil
}

// describeRules says what earlier rules left out, if they apply.
func describeRules(r *result.Report) string {
	switch {
	case r.LevelRules() == result.FirstRules:
		return "1: only newly created objects were tried, and the levels ignore owns, --settle and webhook operations"
	case r.Rules == result.FirstRules:
		return "1: the run tried only newly created objects, so it is partial at best"
	case r.Rules < r.LevelRules():
		return fmt.Sprintf("%d: the levels are those of rules %d, so it is partial at best", r.Rules, r.LevelRules())
	}
	return fmt.Sprint(r.Rules)
}
