package spec

import (
	"context"
	"fmt"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// mostRounds is more than there are fields to stop at, one at a time.
const mostRounds = 60

// Rounds are recordings of which each tries again what the one before left open.
type Rounds []*judge.Evidence

// RecordRounds records a round, and then as many as it takes to tell which fields are at fault.
func RecordRounds(ctx context.Context, name string, round judge.Round, script func(*driver.Tool, judge.Round)) (rounds Rounds) {
	for next := name; len(rounds) == 0 || len(round.Packs) > 0 && len(rounds) < mostRounds; next = fmt.Sprint(name, "-", len(rounds)+1) {
		recording := Record(ctx, next, func(tool *driver.Tool) { script(tool, round) })
		rounds, round = append(rounds, recording), recording.NextRound()
	}
	return rounds
}

// FixturesWith picks a family's fixtures from the last round that has a check, or from the first in which it was harmed.
func (r Rounds) FixturesWith(check *fixtures.Check, family plan.Family) Fixtures {
	chosen := r[0]
	for _, later := range r[1:] {
		if found := chosen.Judge(judge.Question{Topic: judge.Keeps, Family: family, Check: check}); !found.Damaged() && later.Carries(family, check) {
			chosen = later
		}
	}
	return FixturesOf(chosen, family)
}
