package judge_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A row is a story, a question on it, and the right answer.
type row struct {
	name string
	tell func(s *story)
	// ask is a check's ID.
	ask  string
	want verdict
	// twin is the answer to the story without its fault, if it has such a twin.
	twin verdict
}

// A verdict is what a finding must say. Its outcome, reason and situation are always compared, and the rest where it is set.
type verdict struct {
	outcome           result.Outcome
	reason            result.Reason
	situation         result.Situation
	whose             result.Party
	paths             []string
	rule              judge.RuleID
	mechanism, remedy string
	said, unsaid      []string
}

var passes = verdict{outcome: result.Pass}

func fails(reason result.Reason, paths ...string) verdict {
	return verdict{outcome: result.Fail, reason: reason, situation: result.Created, paths: paths}
}

func warns(reason result.Reason, paths ...string) verdict {
	return verdict{outcome: result.Warn, reason: reason, situation: result.Created, paths: paths}
}

func unsure(reason result.Reason) verdict {
	return verdict{outcome: result.Inconclusive, reason: reason}
}

func inapplicable(reason result.Reason) verdict {
	return verdict{outcome: result.NotApplicable, reason: reason}
}

func (v verdict) in(situation result.Situation) verdict {
	v.situation = situation
	return v
}

// under takes the rule that must decide.
func (v verdict) under(rule judge.RuleID) verdict {
	v.rule = rule
	return v
}

func (v verdict) doneBy(whose result.Party) verdict {
	v.whose = whose
	return v
}

// by takes the mechanism, and some words of the remedy.
func (v verdict) by(mechanism, remedy string) verdict {
	v.mechanism, v.remedy = mechanism, remedy
	return v
}

func (v verdict) saying(words ...string) verdict {
	v.said = words
	return v
}

// neverSaying is about the message and the remedy.
func (v verdict) neverSaying(words ...string) verdict {
	v.unsaid = words
	return v
}

func (v verdict) expectOf(t *testing.T, found diagnosis.Explanation) {
	t.Helper()
	g, remedy := NewWithT(t), ""
	if found.Diagnosis != nil {
		remedy = found.Diagnosis.Remedy
	}
	t.Logf("by the rule %q: %s %v", found.Rule, found.Message, found.Paths)
	g.Expect(fmt.Sprint(found.Outcome, "/", found.Reason, "/", found.Situation)).
		To(Equal(fmt.Sprint(v.outcome, "/", v.reason, "/", v.situation)))
	if v.rule != "" {
		g.Expect(found.Rule).To(Equal(v.rule))
	}
	if v.whose != "" {
		g.Expect(found.Whose).To(Equal(v.whose))
	}
	if v.paths != nil {
		g.Expect(found.Paths).To(ConsistOf(v.paths))
	}
	if v.mechanism != "" {
		g.Expect(found.Mechanism).To(Equal(v.mechanism))
		g.Expect(remedy).To(ContainSubstring(v.remedy))
	}
	for _, words := range v.said {
		g.Expect(found.Message).To(ContainSubstring(words))
	}
	for _, words := range v.unsaid {
		g.Expect(found.Message + remedy).NotTo(ContainSubstring(words))
	}
}

func (r row) told(t *testing.T, faulty bool) *story {
	s := newStory(t)
	s.faulty = faulty
	r.tell(s)
	return s
}

func judgeRows(t *testing.T, rows []row) {
	t.Parallel()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) { r.want.expectOf(t, r.told(t, true).ask(r.ask)) })
		if r.twin.outcome != "" {
			t.Run(r.name+", the twin", func(t *testing.T) { r.twin.expectOf(t, r.told(t, false).ask(r.ask)) })
		}
	}
}

func allRows() []row {
	return slices.Concat(
		ruleRows, mechanismRows, adviceRows, proofRows, gapRows, rejectionRows, changeRows, ownsRows, actorRows, policyRows,
		situationRows, filterRows, behaviourRows, statusRows, sampleRows, newerServerRows, partRows, deployerRows,
		controlledRows, rolloutRows,
	)
}
