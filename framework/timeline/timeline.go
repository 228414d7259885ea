// Package timeline turns a recording into writes.
//
// A controller's PUT, a webhook's patch, a filter's output, a deployer's run and an operator's child
// look very different in a recording. Here each becomes a [Write]: what others had put in the object,
// what it was before, what was asked for, and what the server stored or why it would not.
//
// A [Log] files events as they come, which is cheap. The driver asks it for each fixture's [Progress].
// [Of] does the same with a whole recording, and builds the [Timeline] that the judge reads.
//
// This is the only stage after the driver that knows the types of tool. It gives no verdicts.
package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An Object is an untyped Kubernetes object. Objects share their parts, so never change one.
type Object = map[string]any

// A Timeline is all that one recording shows. Later stages do not change it.
type Timeline struct {
	record.Header
	// Families are those that this recording is for. A variant with its own command has its own recordings.
	Families []plan.Family
	Fixtures []*Fixture
	// UnrelatedWrites went to objects that belong to no fixture.
	UnrelatedWrites []*Write
	// StoredKinds are those of kubeskew's kinds of which a watch showed some object.
	StoredKinds []string
	// Processes has one entry for each start of the tool.
	Processes []Process
	// Runs counts the runs of a tool that acts once and exits.
	Runs int
	// Abort says why the recording ended early, if it did.
	Abort *record.Tool
	// Requests are all of the tool's, reads included.
	Requests []*record.Request
	// Calls are all that the server made to the tool's webhooks.
	Calls []*record.Admission
	// StreamRejection is how a filter failed when it was given all fixtures at once.
	StreamRejection *Rejection
	// Complaints has the tool's first words about each field that it called unknown.
	Complaints []complaint.Complaint
	// Skips say why a kind or a family got no fixture.
	Skips []*record.Skip
	// Notes are the driver's.
	Notes []string
	// ToolLog is the end of the tool's log.
	ToolLog string
}

// A Process is one start of the tool.
type Process struct {
	// StartedAt is a position in the recording.
	StartedAt int
	// Planted says that it was shown a field that no Kubernetes version has.
	Planted bool
	// Crash is set if it exited before it was told to.
	Crash *record.Tool
}

// Of reads a whole recording. The job gives the profile and the server's version.
func Of(job *plan.Job, recording *record.Recording) *Timeline {
	log := NewLog(job, recording.Header)
	for _, event := range recording.Events {
		log.Add(event)
	}
	timeline := log.timeline
	for _, fixture := range log.fixtures {
		timeline.Fixtures = append(timeline.Fixtures, fixture.build())
	}
	for _, object := range log.unlisted {
		if object.fixture == nil {
			timeline.UnrelatedWrites = append(timeline.UnrelatedWrites, log.writesToUnrelated(object)...)
		}
	}
	return &timeline
}

// OfAll reads the recordings of one cluster, each with the variants that its process served.
func OfAll(job *plan.Job, recordings []*record.Recording) (timelines []*Timeline) {
	for _, recording := range recordings {
		timelines = append(timelines, Of(job.ProcessOfRecording(recording.Name), recording))
	}
	return timelines
}

// ToolActed says that the tool did its job on a plain fixture that had opted in.
func (t *Timeline) ToolActed() bool {
	return slices.ContainsFunc(t.Fixtures, func(fixture *Fixture) bool {
		return fixture.IsControl() && !fixture.Family.OptedOut && fixture.Acted
	})
}

// Crash is how the tool's last process ended, if it crashed.
func (t *Timeline) Crash() *record.Tool {
	if len(t.Processes) == 0 {
		return nil
	}
	return t.Processes[len(t.Processes)-1].Crash
}

// Aborted says that the recording ended early in one of these ways.
func (t *Timeline) Aborted(states ...record.ToolState) bool {
	return t.Abort != nil && slices.Contains(states, t.Abort.State)
}

// Situations lists those that were really staged, and whether the tool wrote in each.
func Situations(timelines ...*Timeline) (staged []result.Tried) {
	isStaged, toolWrote := map[result.Situation]bool{}, map[result.Situation]bool{}
	for _, timeline := range timelines {
		for _, fixture := range timeline.Fixtures {
			for i, phase := range fixture.Phases {
				// A control goes through later situations only for comparison. It has no new field to lose.
				isForComparison := i > 0 && fixture.IsControl() && !fixture.Kind.Sampled
				isStaged[phase.Situation] = isStaged[phase.Situation] || phase.Staged && !isForComparison
			}
			for _, write := range fixture.ToolWrites() {
				toolWrote[write.Situation] = toolWrote[write.Situation] || write.Channel != CRDSchema
			}
			// An operator's update and a deployer's upgrade are edits that have no phase of their own.
			isStaged[result.Edited] = isStaged[result.Edited] || len(fixture.Edits) > 0 && !fixture.IsControl()
		}
	}
	for _, situation := range result.Situations() {
		if isStaged[situation] {
			staged = append(staged, result.Tried{Name: situation, Wrote: toolWrote[situation]})
		}
	}
	return staged
}
