// Package record is the recording: all that happened while a tool ran, as plain
// data. The packages below it are its sources, and package judge reads it.
package record

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Sink takes what the proxy, the relay and the audit log see. It is called from many goroutines.
type Sink interface {
	Request(Request)
	Admission(Admission)
	// Position is the number of events so far.
	Position() int
}

// A Recording lists events in the order in which kubeskew learnt of them.
type Recording struct {
	Header
	Events []Event
}

// Header has the settings that are needed to judge a recording again, and that the report lacks.
type Header struct {
	Format int
	// Name tells the recordings of one cluster apart.
	Name, K8s, Namespace string
	// Installed says that the tool ran inside the cluster, and Planted that it was shown a field that no server has.
	Installed, Planted bool `json:",omitempty"`
	// HasControllers says that the cluster's own controllers wrote the status.
	HasControllers bool `json:",omitempty"`
	// Vars are the profile's variables, with the values of --set.
	Vars map[string]string `json:",omitempty"`
	// Own are the user's own fixtures.
	Own []JSON `json:",omitempty"`
}

// An Event has one of its fields set.
type Event struct {
	Tool      *Tool      `json:",omitempty"`
	Fixture   *Fixture   `json:",omitempty"`
	Step      *Step      `json:",omitempty"`
	Mark      *Mark      `json:",omitempty"`
	Revision  *Revision  `json:",omitempty"`
	Request   *Request   `json:",omitempty"`
	Admission *Admission `json:",omitempty"`
	Output    *Output    `json:",omitempty"`
	Skip      *Skip      `json:",omitempty"`
	// Complaint is from the tool's log.
	Complaint *complaint.Complaint `json:",omitempty"`
	// Gap says that a watch had to start anew, and may have missed revisions.
	Gap bool `json:",omitempty"`
	// Note is for the report, and bears on no result.
	Note string `json:",omitempty"`
}

// A Skip says why there is no fixture of a kind, or of one family of it.
type Skip struct {
	Kind   string
	Family *plan.Family `json:",omitempty"`
	Why    SkipReason
}

// SkipReason says why a kind or family got no fixture.
type SkipReason string

// The reasons.
const (
	KindNotServed  SkipReason = "not-served"
	KindNotAllowed SkipReason = "not-allowed" // it has no namespace, and the cluster is someone else's
	ToolIdle       SkipReason = "tool-idle"   // the tool never acted on it in an earlier recording
)

// Tool is a change in the state of the tool, or of the whole recording.
type Tool struct {
	State ToolState
	// Cause says why, and Log is the end of the tool's log.
	Cause, Log string `json:",omitempty"`
}

// ToolState is what became of the tool.
type ToolState string

// The states of a tool.
const (
	Started      ToolState = "started"
	NotStarted   ToolState = "not-started"
	SetupRefused ToolState = "setup-refused" // the server refused what the tool needs installed
	Stopped      ToolState = "stopped"
	Crashed      ToolState = "crashed" // it ended before it was told to
	Interrupted  ToolState = "interrupted"
	Flooded      ToolState = "flooded" // it did more than a recording holds
	Broken       ToolState = "broken"  // kubeskew or the cluster could not go on
)

// A Fixture is one object that the tool is tried on.
type Fixture struct {
	Name   string
	Family plan.Family
	// Manifest is the fixture as it was built, and Parts says which check put what there. A control has only the plain check's.
	Manifest JSON
	Parts    []Part
	// SplitFrom names the pack that this is a piece of.
	SplitFrom string `json:",omitempty"`
	// Situation is set for an extra fixture: one beside the control and its packs, which the tool is free to leave alone.
	Situation result.Situation `json:",omitempty"`
	// WithStatus says that it was in place, with the status of its checks, before the tool met it.
	WithStatus bool `json:",omitempty"`
	// Generated says that the server makes up the end of its name.
	Generated bool `json:",omitempty"`
	// Vars expand the profile's paths for this fixture.
	Vars map[string]string

	// Kind and Resource are those of the object that is created. If that is an operator's resource, Places lead to the fixture's parts in it.
	Kind     string
	Resource schema.GroupVersionResource
	Places   []profile.Place `json:",omitempty"`
	// PodSpec is only in older recordings, which have it instead of Places.
	PodSpec fieldpath.Path `json:",omitempty"`
	// Deployed says that the tool makes the object from its manifest.
	Deployed bool `json:",omitempty"`
	// ClusterScoped says that it has no namespace. ListKeys are the server's, for a kind that the catalogue lacks.
	ClusterScoped bool                `json:",omitempty"`
	ListKeys      map[string][]string `json:",omitempty"`
	// Filtered says that the tool reads the manifest, and kubeskew creates its output.
	Filtered bool `json:",omitempty"`
	// Reach is set if the tool meets the fixture in a webhook, and Validated if that webhook cannot change it.
	Reach     Reach `json:",omitempty"`
	Validated bool  `json:",omitempty"`
}

// A Part is one check's share of a fixture: the Fields that it is about, and all the Values that it set.
type Part struct {
	Check          string
	Fields, Values []fieldpath.Path `json:",omitempty"`
}

// Reach says how far a request gets towards a tool's webhooks.
type Reach int

// The reaches, from least to most.
const (
	NoWebhook  Reach = iota + 1
	NoRule           // no rule names the resource and operation
	Unselected       // a selector leaves the object out
	Perhaps          // match conditions decide, which only the server can evaluate
	Called
)

// A Step is one thing that kubeskew did for a fixture, and how that ended.
type Step struct {
	Fixture string
	Action  Action
	// Began is the number of events before the step.
	Began int
	// Version is the resource version that a write to the fixture left, and Asked the values that it set.
	Version string `json:",omitempty"`
	Asked   JSON   `json:",omitempty"`
	// Edits are what it changed as the fixture's owner.
	Edits []fixtures.Edit `json:",omitempty"`
	// Opaque marks an exec step, whose writes are not seen. Version and Deleted then come from a read of the fixture afterwards.
	Opaque, Deleted bool `json:",omitempty"`
	// Manifest is what a deployer was run on, and Wanted what the server stores of that without the tool.
	Manifest, Wanted JSON `json:",omitempty"`
	// CarriesPart says that it put a part of the fixture into a custom resource.
	CarriesPart bool `json:",omitempty"`
	// Stored is the server's answer to Baseline and ApplyOutput, or what it held after a deployer's run.
	Stored JSON `json:",omitempty"`
	Failure
}

// Action is the purpose of a step.
type Action string

// The actions.
const (
	Baseline    Action = "baseline"     // learns what the server stores without the tool
	Prepare     Action = "prepare"      // is one of the profile's given steps, or the like
	Write       Action = "write"        // is what a user would do, through the tool's webhooks and CRD
	RunTool     Action = "run-tool"     // runs a tool that acts once and ends
	ApplyOutput Action = "apply-output" // creates a filter's output
	Validate    Action = "validate"     // is the same with strict validation, and is on record only if that refused it
)

// A Failure is empty if all went well.
type Failure struct {
	Error string `json:",omitempty"`
	// Status is the server's refusal.
	Status *metav1.Status `json:",omitempty"`
	// Exited says that a program ran and failed, and ToolDown that the tool's process had ended.
	Exited, TimedOut, ToolDown bool `json:",omitempty"`
}

// A Mark says how far kubeskew has got with a fixture.
type Mark struct {
	Fixture string
	State   FixtureState
	Detail  string `json:",omitempty"`
}

// FixtureState is a point in a fixture's life.
type FixtureState string

// The states of a fixture.
const (
	Waiting     FixtureState = "waiting" // for what Detail names; without one, the wait is over
	Triggered   FixtureState = "triggered"
	Retriggered FixtureState = "retriggered"
	Settled     FixtureState = "settled"     // it was watched for a whole quiet period
	Resumed     FixtureState = "resumed"     // more is done to it after that
	Vanished    FixtureState = "vanished"    // the last read did not find it
	Entered     FixtureState = "entered"     // the situation that Detail names
	Handed      FixtureState = "handed"      // a step gave it to the tool, planted fields and all
	Restless    FixtureState = "restless"    // the tool was still changing it when the driver stopped waiting
	Overdue     FixtureState = "overdue"     // the wait ended before the tool did for it what it did for the control
	Overwritten FixtureState = "overwritten" // on a control: no pack has the check that Detail names, as the profile overwrites its field
)

// A Revision is an object as a watch showed it, less its managed fields.
type Revision struct {
	Resource schema.GroupVersionResource
	Meta     Meta
	// Object is nil once it is deleted.
	Object JSON `json:",omitempty"`
	// ByProfile says that it comes not from a watch, but from a profile step that gave another object a status.
	ByProfile bool `json:",omitempty"`
}

// Output is what a filter made of some fixtures.
type Output struct {
	Fixtures []string
	// Together says that these were all fixtures, in one stream. If that fails, each goes through alone.
	Together  bool   `json:",omitempty"`
	Documents []JSON `json:",omitempty"`
	// Unparsable says that the Error is about the output, not about the run.
	Unparsable bool `json:",omitempty"`
	Failure
}

// SampleName stands for the kind in the name of a fixture whose kind the catalogue lacks.
const SampleName = "sample"

// BypassLabel keeps an object from the tool's webhooks. That shows what the server stores without them.
const BypassLabel = "kubeskew.io/bypass"

// Size is about the bytes that the event takes when it is saved, or more.
func (e Event) Size() int {
	size := 1 << 10
	switch {
	case e.Fixture != nil:
		size += len(e.Fixture.Manifest)
		for _, part := range e.Fixture.Parts {
			size += 160 * (len(part.Fields) + len(part.Values))
		}
	case e.Step != nil:
		size += len(e.Step.Stored) + len(e.Step.Manifest) + len(e.Step.Wanted) + len(e.Step.Asked) + 400*len(e.Step.Edits) + 2*len(e.Step.Error)
	case e.Revision != nil:
		size += len(e.Revision.Object)
	case e.Request != nil:
		size += len(e.Request.Body) + len(e.Request.URL) + e.Request.Status.Size()
	case e.Admission != nil:
		size += len(e.Admission.Object) + len(e.Admission.Patch)
	case e.Output != nil:
		for _, document := range e.Output.Documents {
			size += len(document)
		}
	}
	return size
}
