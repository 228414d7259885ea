package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Round is the set of fixtures with a status that one process of the tool is tried on.
// They exist before it starts, and one unreadable object can fail its whole LIST. So splitting a pack takes a new round.
type Round struct {
	Packs map[plan.Family][][]*fixtures.Check
	// Extras are the situations for which each pack gets a further fixture.
	Extras []result.Situation
	// Idle are the families that are left out, as the tool never wrote to one of them.
	Idle []plan.Family
	// Choked says that the tool stopped at an unknown field in the last round. If it names another, the driver gives up early.
	Choked bool
}

// Packs groups the applicable checks into packs.
// A user's own fixture goes alone, and so does a check that needs a part which the operator does not take.
func Packs(job *plan.Job, family plan.Family, checks []*fixtures.Check) (packs [][]*fixtures.Check) {
	var shared []*fixtures.Check
	for _, check := range checks {
		switch {
		case Inapplicable(job, family, check) != nil:
		case plan.IsOwn(check.ID), job.Fit(family, check).Lacks != nil:
			packs = append(packs, []*fixtures.Check{check})
		default:
			shared = append(shared, check)
		}
	}
	return append(fixtures.Pack(job.Kind(family.Kind), job.Server(), shared), packs...)
}

// FirstRound plans the first status round from the main recording.
func (e *Evidence) FirstRound() Round {
	round := Round{Packs: map[plan.Family][][]*fixtures.Check{}}
	if e.job.Profile.AdmissionOperations() == nil {
		round.Extras = append(round.Extras, result.Bystander)
	}
	wroteTo := map[plan.Family]bool{}
	for _, f := range e.fixtures {
		wroteTo[f.Family] = wroteTo[f.Family] || len(f.writes) > 0
		if f.Situation == result.Conflict && len(f.ownSteps) > 1 && !slices.Contains(round.Extras, result.Conflict) {
			round.Extras = append(round.Extras, result.Conflict)
		}
	}
	for _, family := range e.job.Families() {
		switch packs := Packs(e.job, family, e.job.StatusChecks(family)); {
		case len(packs) == 0:
		case !wroteTo[family] && e.Judge(Question{Keeps, family, fixtures.Plain()}).Reason == result.NeverActed:
			round.Idle = append(round.Idle, family)
		default:
			round.Packs[family] = packs
		}
	}
	return round
}

// NextRound plans a round for the checks that this one left undecided. It has no packs if there are none.
func (e *Evidence) NextRound() Round {
	round := Round{Packs: map[plan.Family][][]*fixtures.Check{}, Choked: e.Choked()}
	for _, family := range e.job.Families() {
		group := e.groupOf(family)
		if group == nil {
			continue
		}
		var packs [][]*fixtures.Check
		works := group.control.fellShort() == nil
		// It is unclear whether the tool ignores all objects with a status, or an unknown field failed its LIST.
		inDoubt := works && round.Choked && group.reference() != nil && !e.actsOnAnOldStatus(family) && slices.ContainsFunc(group.packs, (*fixture).isChokedOn)
		for _, f := range group.packs {
			open := slices.DeleteFunc(e.job.StatusChecks(family), func(check *fixtures.Check) bool {
				if f.part(carriedID(check)) == nil {
					return true
				}
				if inDoubt {
					_, named := f.chokedOn(carriedID(check))
					return named != nil
				}
				found := e.Judge(Question{Keeps, family, check})
				// Split a refused pack even if an extra already shows the damage. Otherwise the report would blame the extra's situation.
				return found.Outcome != result.Inconclusive && (!works || f.judge().refusal == nil)
			})
			switch {
			case len(open) == 0:
			case inDoubt, !works && round.Choked:
				packs = append(packs, open)
			case works && len(f.Parts) > 1:
				packs = slices.AppendSeq(packs, slices.Chunk(open, 1))
			}
		}
		if reference := []*fixtures.Check{fixtures.PlainStatus()}; len(packs) > 0 && packs[0][0] != reference[0] && !group.control.kind.Sampled {
			packs = slices.Insert(packs, 0, reference)
		}
		if len(packs) > 0 {
			round.Packs[family] = packs
		}
	}
	return round
}

// Link gives each round access to the others.
func Link(rounds []*Evidence) {
	for _, round := range rounds {
		round.rounds = rounds
	}
}

// Carries says that the recording has a fixture of the family with the check.
func (e *Evidence) Carries(family plan.Family, check *fixtures.Check) bool {
	return e.inquire(Question{Keeps, family, check}).fixture != nil
}

// carriedID is the ID under which a fixture records a check. Both controls, with and without a status, use the plain check's.
func carriedID(check *fixtures.Check) string {
	if check.IsControl() {
		return plain
	}
	return check.ID
}
