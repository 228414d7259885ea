package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func (f *fixtureLog) firstSituation() result.Situation {
	meetsWebhookOnUpdate := f.Reach != 0 && f.Family.Operation == plan.Update
	switch {
	case f.Situation != "":
		return f.Situation
	case f.Family.OptedOut:
		return result.Bystander
	case f.WithStatus || meetsWebhookOnUpdate:
		return result.Existing
	}
	return result.Created
}

func (l *Log) addMark(recorded *record.Mark) {
	f := l.byName[recorded.Fixture]
	if f == nil {
		return
	}
	f.events++
	f.marks = append(f.marks, mark{recorded, l.position})
	switch recorded.State {
	case record.Entered:
		f.phases = append(f.phases, Phase{Situation: result.Situation(recorded.Detail), From: l.position})
	case record.Triggered:
		f.process = max(len(l.timeline.Processes)-1, 0)
	case record.Overdue:
		f.phases[len(f.phases)-1].Overdue = true
	case record.Vanished:
		if f.self.deletedAt == 0 {
			f.self.deletedAt, f.self.removed = l.position, true
		}
	}
}

// lastMark finds the latest mark with one of some states. Its position is 0 if there is none.
func (f *fixtureLog) lastMark(states ...record.FixtureState) mark {
	for _, made := range slices.Backward(f.marks) {
		if slices.Contains(states, made.State) {
			return made
		}
	}
	return mark{Mark: &record.Mark{}}
}

func (f *fixtureLog) hasMark(state record.FixtureState) bool { return f.lastMark(state).State == state }

// waitingFor names what a step is waiting for in a phase, if it is.
func (f *fixtureLog) waitingFor(phase int) (what string) {
	for _, made := range f.marks {
		if made.State == record.Waiting && f.phaseAt(made.at) == phase {
			what = made.Detail
		}
	}
	return what
}

// phaseAt is the index of the phase that a position lies in.
func (f *fixtureLog) phaseAt(position int) int {
	phase := len(f.phases) - 1
	for phase > 0 && f.phases[phase].From > position {
		phase--
	}
	return phase
}

// situationAt is that of the phase, except that an operator's update and a deployer's upgrade are edits.
func (f *fixtureLog) situationAt(position int) result.Situation {
	phase := f.phaseAt(position)
	isEarlierEdit := func(s *step) bool { return len(s.Edits) > 0 && s.Began <= position }
	if phase == 0 && f.Situation == "" && slices.ContainsFunc(f.steps, isEarlierEdit) {
		return result.Edited
	}
	return f.phases[phase].Situation
}

// isStaged says that a phase's situation really came about.
func (f *fixtureLog) isStaged(phase int) bool {
	hasStep := func(isChosen func(*step) bool) bool {
		return slices.ContainsFunc(f.steps, func(s *step) bool { return s.phase == phase && s.Error == "" && isChosen(s) })
	}
	switch f.phases[phase].Situation {
	case result.Conflict:
		return slices.ContainsFunc(f.toolRequests(), func(sent request) bool { return sent.MetConflict() })
	case result.Edited, result.OptInRemoved:
		return hasStep(func(s *step) bool { return len(s.Edits) > 0 })
	case result.Deleted:
		return hasStep(func(s *step) bool { return s.Action == record.Write })
	case result.CoManaged, result.Debugged:
		return hasStep(func(s *step) bool { return s.Action == record.Stage && s.Version != "" })
	}
	return len(f.self.revisions) > 0 || f.output != nil
}

// toolRequests lists the tool's writes to the fixture and its children, less dry runs.
func (f *fixtureLog) toolRequests() (all []request) {
	for _, object := range append([]*objectLog{f.self}, f.children...) {
		for _, sent := range object.requests {
			if !sent.DryRun {
				all = append(all, sent)
			}
		}
	}
	slices.SortFunc(all, func(a, b request) int { return a.at - b.at })
	return all
}
