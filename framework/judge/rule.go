package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// A RuleID names a rule. Package diagnosis has the words for each.
type RuleID string

// A rule gives one verdict other than a failure. S is all that it may look at.
type rule[S any] struct {
	id      RuleID
	outcome result.Outcome
	reason  result.Reason
	// applies may give a detail for the message.
	applies func(S) (detail string, applies bool)
}

func notApplicable[S any](id RuleID, reason result.Reason, applies func(S) (string, bool)) rule[S] {
	return rule[S]{id, result.NotApplicable, reason, applies}
}

func inconclusive[S any](id RuleID, reason result.Reason, applies func(S) (string, bool)) rule[S] {
	return rule[S]{id, result.Inconclusive, reason, applies}
}

// firstVerdict tries a list of rules. All in one list have the same outcome, so their order picks only the explanation.
func firstVerdict[S any](rules []rule[S], input S) *Verdict {
	for _, rule := range rules {
		if detail, applies := rule.applies(input); applies {
			return &Verdict{Outcome: rule.outcome, Reason: rule.reason, Rule: rule.id, Detail: detail}
		}
	}
	return nil
}

// An exemption is a reason for which something is no violation.
type exemption[S any] struct {
	name    string
	applies func(S) bool
}

// isExempt says that any of the exemptions applies. Their order does not matter.
func isExempt[S any](exemptions []exemption[S], input S) bool {
	return slices.ContainsFunc(exemptions, func(e exemption[S]) bool { return e.applies(input) })
}

// RuleIDs lists every rule that can decide a verdict.
func RuleIDs() (ids []RuleID) {
	for _, rule := range violationRules {
		ids = append(ids, rule.id)
	}
	return slices.Concat(ids, idsOf(applicabilityRules), idsOf(recordingGaps), idsOf(idleGaps),
		idsOf(missingFixtureGaps), idsOf(fixtureGaps), idsOf(checkGaps),
		idsOf(excusesForGap), idsOf(excusesForPass))
}

func idsOf[S any](rules []rule[S]) (ids []RuleID) {
	for _, rule := range rules {
		ids = append(ids, rule.id)
	}
	return ids
}
