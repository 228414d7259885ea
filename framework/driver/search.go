package driver

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A tool may work on plain fixtures, and stop while some other fixture is there: it exits, or cannot read a list.
// That fixture is found by taking fixtures away. Each try is a probe, with a recording of its own.

const (
	// mostAttempts is how often the whole scenario is recorded.
	mostAttempts = 3
	// mostProbes is enough for a tool that stops at each field of the status in turn.
	mostProbes = 60
	// quietPeriodsPerProbe is how long a probe waits for a control, unless its answer goes on record as proof.
	quietPeriodsPerProbe = 2
)

// A suspect is one check in one family.
type suspect struct {
	family int
	check  *fixtures.Check
}

// A search is for the fixtures that stopped the tool in one scenario.
type search struct {
	*toolProcess
	ctx     context.Context
	stopped *Scenario
	// atStart says that the tool stopped before it had handled a control, so the suspects must be there as it starts.
	atStart bool
}

// searchForCause sets aside what stops the tool. It says whether that is worth another attempt.
func (p *toolProcess) searchForCause(ctx context.Context, stopped *Scenario) (isFound bool) {
	if p.Installed || p.Predecessor != nil || ctx.Err() != nil {
		return false // it is not ours to start again
	}
	q := &search{toolProcess: p, ctx: ctx, stopped: stopped, atStart: !stopped.lastStart.listens}
	setAsideBefore, wasAlone, hadCleanSlate := len(p.setAside), p.mustStartAlone, p.needsCleanSlate
	q.setAsideNamed(stopped)
	for q.setAsideNext() {
	}
	culprits := p.setAside[setAsideBefore:]
	if q.atStart && len(culprits) == 0 {
		// The cause is what its first start left. An exit fails a check of its own, so the rest can be tried without
		// the handled objects. After a hang that would be a false pass.
		p.needsCleanSlate = true
		p.mustStartAlone = p.mustStartAlone || stopped.lastStart.exited
	}
	// A tool that stops only at fields which are off by default stays up on a cluster as it ships.
	stopped.recorder.recording.Auxiliary = len(culprits) > 0 && !slices.ContainsFunc(culprits, q.isOnByDefault)
	return len(culprits) > 0 || p.mustStartAlone != wasAlone || p.needsCleanSlate != hadCleanSlate
}

func (q *search) isOnByDefault(check *fixtures.Check) bool {
	return slices.ContainsFunc(q.stopped.fixtures, func(f *Fixture) bool {
		return slices.Contains(f.checks, check) && !check.On(f.kind, q.Server()).NeedsGate
	})
}

// setAsideNext finds one more cause. It is false if the tool works among all that is left, or no one fixture stops it.
func (q *search) setAsideNext() bool {
	suspects := q.suspects()
	probe := q.probe(suspects, false)
	if !probe.toolStopped {
		return false
	}
	if q.setAsideNamed(probe) {
		return true
	}
	for len(suspects) > 1 {
		first, second := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
		if suspects = second; q.probe(first, false).toolStopped {
			suspects = first
		}
	}
	// The judge blames a check only if the tool stopped with nothing else there, and works with nothing there.
	if len(suspects) == 0 || q.probe(nil, false).toolStopped || !q.probe(suspects, true).toolStopped {
		return false
	}
	culprit := suspects[0].check
	if culprit == fixtures.Plain() {
		q.mustStartAlone = true
		return false
	}
	// Every status has the values of the plain one.
	q.setAsideAll(func(check *fixtures.Check) bool { return check == culprit || check.InStatus && culprit.IsControl() })
	return true
}

func (q *search) setAsideAll(isChosen func(*fixtures.Check) bool) (isAny bool) {
	for _, left := range q.suspects() {
		if isChosen(left.check) && !slices.Contains(q.setAside, left.check) {
			q.setAside, isAny = append(q.setAside, left.check), true
		}
	}
	return isAny
}

// setAsideNamed takes the tool's word for the fields that it cannot read, which saves many probes.
// A library that lacks one field of the spec lacks all later ones, so those go too.
func (q *search) setAsideNamed(stopped *Scenario) bool {
	if !ask(stopped.recorder, (*timeline.Log).HasComplaints) {
		return false
	}
	named := timeline.Of(q.Job, stopped.recorder.recording).ChecksComplainedOf()
	// A field of the status may have the name of one in the spec. The next probe tells whether both were meant.
	if q.setAsideAll(func(check *fixtures.Check) bool { return check.InStatus && slices.Contains(named, check.ID) }) {
		return true
	}
	return q.setAsideAll(func(check *fixtures.Check) bool {
		return slices.ContainsFunc(named, func(id string) bool { return check.ID == id || isNoOlderThan(check, id) })
	})
}

// isNoOlderThan compares two checks of new fields in the spec.
func isNoOlderThan(check *fixtures.Check, id string) bool {
	other, isListed := fixtures.CheckNamed(id)
	if !isListed || other.Library == "" || other.InStatus || check.InStatus {
		return false
	}
	return semver.Compare(check.Library, other.Library) >= 0
}

// suspects lists what was there when the tool stopped, the plainest first.
func (q *search) suspects() (all []suspect) {
	isListed := map[suspect]bool{}
	for _, f := range q.stopped.fixtures {
		checks := q.lessSetAside(f.checks)
		if q.atStart && f.Situation == result.Existing {
			checks = append(checks, fixtures.Plain())
		}
		for _, check := range checks {
			if one := (suspect{slices.Index(q.stopped.families, f.family), check}); !isListed[one] {
				isListed[one], all = true, append(all, one)
			}
		}
	}
	rank := func(s suspect) int {
		return slices.Index([]*fixtures.Check{fixtures.PlainStatus(), fixtures.Plain()}, s.check)
	}
	slices.SortStableFunc(all, func(a, b suspect) int { return rank(b) - rank(a) })
	return all
}

// probe starts the tool with the fixtures of some suspects, and sees whether it handles controls.
// Only for proof does it wait a whole timeout.
func (q *search) probe(suspects []suspect, isProof bool) *Scenario {
	if q.probes++; q.probes > mostProbes || q.ctx.Err() != nil {
		return &Scenario{}
	}
	q.Namespace.Progress("finding the fixture that stops the tool")
	return q.record(q.ctx, fmt.Sprint("probe-", q.probes), func(s *Scenario) {
		s.continueFrom(q.stopped, func(int) bool { return true })
		patience := s.Timeout
		if !isProof {
			patience = min(s.Timeout-time.Millisecond, q.stopped.startUp*2+quietPeriodsPerProbe*s.Settle)
		}
		var placed []*Fixture
		s.StartTool(func() {
			placed = s.enrolSuspects(suspects, result.Existing, q.atStart)
			s.place(placed)
		})
		s.createControls(patience)

		placed = those(placed, (*Fixture).isThere)
		s.do(those(placed, func(f *Fixture) bool { return f.WithStatus }), (*Fixture).triggerWithStatus)
		s.do(those(placed, func(f *Fixture) bool { return !f.WithStatus }), (*Fixture).trigger)
		if !q.atStart && s.isRunning() {
			s.do(s.enrolSuspects(suspects, result.Created, true), (*Fixture).createAndTrigger)
		}
		s.awaitQuietFor(s.Settle)
		s.endPhase()
		s.createControls(patience)
	})
}

// enrolSuspects makes those with a status if the situation is Existing, and the others if withFields is set.
func (s *Scenario) enrolSuspects(suspects []suspect, situation result.Situation, withFields bool) (all []*Fixture) {
	for i, family := range s.families {
		var ofFields, ofStatus []*fixtures.Check
		var batches [][]*fixtures.Check
		for _, one := range suspects {
			switch {
			case one.family != i:
			case one.check == fixtures.Plain():
				batches = append(batches, plain)
			case one.check.InStatus:
				ofStatus = append(ofStatus, one.check)
			default:
				ofFields = append(ofFields, one.check)
			}
		}
		if situation == result.Existing && !s.canPrecedeTool(family) {
			continue
		}
		if situation == result.Existing {
			like := record.Fixture{Situation: situation, WithStatus: true}
			all = append(all, s.enrol(family, like, s.Batches(family.Family, ofStatus)...)...)
		}
		if withFields {
			batches = append(batches, s.Batches(family.Family, ofFields)...)
			all = append(all, s.enrol(family, record.Fixture{Situation: situation}, batches...)...)
		}
	}
	return all
}

// continueFrom makes this recording an auxiliary one, for some of the families that an earlier one found the tool to serve.
func (s *Scenario) continueFrom(earlier *Scenario, isChosen func(family int) bool) {
	s.recorder.recording.Auxiliary = true
	for i, family := range s.families {
		if family.response = ignores; isChosen(i) {
			family.response = earlier.families[i].response
		}
	}
}
