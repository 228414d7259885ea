package spec

import (
	"context"
	"fmt"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// mostRounds is a safety limit. It is enough for a tool that stops at a different status field in each round.
const mostRounds = 60

// Rounds are a series of recordings. Each retries the checks that the one before left undecided.
type Rounds []*judge.Evidence

// RecordRounds records the round that follows a recording, and then as many as it takes to tell which fields are at fault.
func RecordRounds(ctx context.Context, name string, after Recording, script func(*driver.Tool, judge.Round)) (rounds Rounds) {
	for i, process := range current.job.Processes() {
		round, next := after[i].FirstRound(), name
		for count := 1; count == 1 || len(round.Packs) > 0 && count <= mostRounds; count++ {
			evidence := current.recordOnce(ctx, process, next, func(tool *driver.Tool) { script(tool, round) })
			rounds, round, next = append(rounds, evidence), evidence.NextRound(), fmt.Sprint(name, "-", count+1)
		}
	}
	judge.Link(rounds)
	return rounds
}

// FixturesWith picks a family's fixtures from the last round in which a check was harmed, or else from the last that has it.
func (r Rounds) FixturesWith(check *fixtures.Check, family plan.Family) Fixtures {
	chosen := FixturesOf(Recording(r), family)
	harmedIn := func(round *judge.Evidence) bool {
		found := round.Judge(judge.Question{Topic: judge.Keeps, Family: family, Check: check})
		return found.Damaged()
	}
	for _, later := range r {
		if later != chosen.recording && later.Carries(family, check) && (!harmedIn(chosen.recording) || harmedIn(later)) {
			chosen.recording = later
		}
	}
	return chosen
}
