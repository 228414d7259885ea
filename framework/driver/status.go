package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A status is written after its object is created. So fixtures with one are made while the tool is down, where that can be.

// CreateWithStatus creates the fixtures for the checks of the status. Call it before the tool starts.
func (s *Scenario) CreateWithStatus() {
	for _, family := range s.families {
		if s.canPrecedeTool(family) {
			s.placeWithStatus(family)
		}
	}
}

// mayMeetStatusAlone is for a webhook that is registered only for the status, and so is not called for a control.
func (s *Scenario) mayMeetStatusAlone(family *family) bool {
	return s.Profile.Type == profile.Webhook && len(s.StatusChecks(family.Family)) > 0
}

func (s *Scenario) placeWithStatus(family *family) {
	checks := s.lessSetAside(s.StatusChecks(family.Family))
	if family.response == ignores && !s.mayMeetStatusAlone(family) || !slices.ContainsFunc(checks, s.NeedsFixtureOf) {
		return
	}
	batches := s.Batches(family.Family, checks)
	family.withStatus = s.enrol(family, record.Fixture{WithStatus: true}, batches...)
	s.place(family.withStatus)

	if kind := s.Kind(family.Kind); !kind.Sampled {
		checks = slices.DeleteFunc(slices.Concat(batches...), (*fixtures.Check).IsControl)
		batches = fixtures.PackAcrossGates(kind, s.Server(), checks)
	}
	s.place(s.enrol(family, record.Fixture{WithStatus: true, Situation: result.Bystander}, batches...))
	if !s.Installed && s.Profile.Type != profile.Webhook {
		conflicting := s.enrol(family, record.Fixture{WithStatus: true, Situation: result.Conflict}, batches...)
		family.withStatus = append(family.withStatus, conflicting...)
		s.place(conflicting)
	}
}

// TriggerWithStatus triggers the tool for the fixtures that have a status.
func (s *Scenario) TriggerWithStatus() {
	for _, family := range s.families {
		if s.isRunning() && family.withStatus == nil && s.isServedNow(family) {
			s.placeWithStatus(family)
		}
		s.do(those(family.withStatus, (*Fixture).isThere), (*Fixture).triggerWithStatus)
	}
}

func (f *Fixture) triggerWithStatus(ctx context.Context) error {
	if len(f.scenario.running.tool.Webhooks) > 0 {
		if err := errors.Join(f.dropBypassLabel(ctx), f.writeStatusAgain(ctx)); err != nil {
			return err
		}
	}
	return f.triggerFirst(ctx)
}

// AwaitWithStatus waits for the tool to do for each status what it did for the one that has only old fields.
// It need not act on that one: many tools leave alone whatever has a status.
func (s *Scenario) AwaitWithStatus() {
	references := s.gather(func(family *family) []*Fixture { return family.withStatus[:min(1, len(family.withStatus))] })
	s.awaitResponseFor(s.longHope(), those(references, (*Fixture).isThere))

	owed := s.gather(func(family *family) []*Fixture {
		if len(family.withStatus) == 0 || !family.withStatus[0].progress().Acted {
			return nil
		}
		return those(family.withStatus, (*Fixture).isThere)
	})
	if overdue := s.awaitResponse(owed); len(overdue) > 0 {
		s.tryNewControls()
	}
	s.awaitQuiet()
}

// retryRejectedStatuses tries each check of a rejected or skipped batch alone. That takes another start of the tool.
func (p *toolProcess) retryRejectedStatuses(ctx context.Context, earlier *Scenario) {
	singles := map[int][][]*fixtures.Check{}
	for i, family := range earlier.families {
		for _, f := range family.withStatus {
			now := f.progress()
			isSkipped := !now.Acted && family.withStatus[0].progress().Acted
			if f.Situation == "" && len(f.checks) > 1 && f.isSettled && (now.Rejected || isSkipped) {
				singles[i] = slices.AppendSeq(singles[i], slices.Chunk(f.checks, 1))
			}
		}
	}
	if len(singles) == 0 || ctx.Err() != nil {
		return
	}
	p.record(ctx, "status", func(s *Scenario) {
		s.continueFrom(earlier, func(i int) bool { return singles[i] != nil })
		place := func(isChosen func(*family) bool) {
			for i, family := range s.families {
				if family.withStatus == nil && isChosen(family) {
					family.withStatus = s.enrol(family, record.Fixture{WithStatus: true}, singles[i]...)
					s.place(family.withStatus)
				}
			}
		}
		s.StartTool(func() { place(s.canPrecedeTool) })
		s.CreateControls()
		place(s.isServedNow)

		placed := those(s.fixtures, func(f *Fixture) bool { return f.WithStatus && f.isThere() })
		s.do(placed, (*Fixture).triggerWithStatus)
		s.awaitResponse(placed)
		s.StopOnceQuiet()
	})
}
