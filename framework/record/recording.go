// Package record is the recording: all that happened while a tool ran, as plain
// data. The packages below it are its sources, and package timeline reads it.
//
// Saved recordings open in every later release. So each field has its JSON name spelled out, and upgrade.go
// turns an older format into the current one as it is read.
package record

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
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
	Format int `json:"Format"`
	// Name tells the recordings of one cluster apart.
	Name      string `json:"Name"`
	K8s       string `json:"K8s"`
	Namespace string `json:"Namespace"`
	// Number orders the recordings of one cluster.
	Number int `json:"Number,omitempty"`
	// Installed says that the tool ran inside the cluster.
	Installed bool `json:"Installed,omitempty"`
	// Auxiliary says that it was made only to try some fixtures apart from the rest, and says nothing of the tool as a whole.
	Auxiliary bool `json:"Auxiliary,omitempty"`
	// HasControllers says that the cluster's own controllers wrote the status.
	HasControllers bool `json:"HasControllers,omitempty"`
	// Vars are the profile's variables, with the values of --set.
	Vars map[string]string `json:"Vars,omitempty"`
	// Own are the user's own fixtures.
	Own []JSON `json:"Own,omitempty"`
}

// An Event has one of its fields set.
type Event struct {
	Tool      *Tool      `json:"Tool,omitempty"`
	Fixture   *Fixture   `json:"Fixture,omitempty"`
	Step      *Step      `json:"Step,omitempty"`
	Mark      *Mark      `json:"Mark,omitempty"`
	Revision  *Revision  `json:"Revision,omitempty"`
	Request   *Request   `json:"Request,omitempty"`
	Admission *Admission `json:"Admission,omitempty"`
	Output    *Output    `json:"Output,omitempty"`
	Skip      *Skip      `json:"Skip,omitempty"`
	// Complaint is from the tool's log.
	Complaint *complaint.Complaint `json:"Complaint,omitempty"`
	// Gap says that a watch had to start anew, and may have missed revisions.
	Gap bool `json:"Gap,omitempty"`
	// Note is for the report, and bears on no result.
	Note string `json:"Note,omitempty"`
}

// A Skip says why there is no fixture of a kind.
type Skip struct {
	Kind string     `json:"Kind"`
	Why  SkipReason `json:"Why"`
}

// SkipReason says why a kind got no fixture.
type SkipReason string

// The reasons.
const (
	KindNotServed  SkipReason = "not-served"
	KindNotAllowed SkipReason = "not-allowed" // it has no namespace, and the cluster is someone else's
)

// Tool is a change in the state of the tool, or of the whole recording.
type Tool struct {
	State ToolState `json:"State"`
	// Cause says why, and Log is the end of the tool's log.
	Cause string `json:"Cause,omitempty"`
	Log   string `json:"Log,omitempty"`
	// Planted says, of a start, that this process is shown a field that no Kubernetes version has.
	Planted bool `json:"Planted,omitempty"`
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
	Name   string      `json:"Name"`
	Family plan.Family `json:"Family"`
	// Manifest is the fixture as it was built, and Parts says which check put what there. A control has only the plain check's.
	Manifest JSON   `json:"Manifest"`
	Parts    []Part `json:"Parts"`
	// SplitFrom names the pack that this is a piece of.
	SplitFrom string `json:"SplitFrom,omitempty"`
	// Situation is set for an extra fixture: one beside the control and its packs, which the tool is free to leave alone.
	Situation result.Situation `json:"Situation,omitempty"`
	// OwnContainer is the name that its first container was given, to try a container that the operator adds by itself.
	OwnContainer string `json:"OwnContainer,omitempty"`
	// WithStatus says that it was in place, with the status of its checks, before the tool met it.
	WithStatus bool `json:"WithStatus,omitempty"`
	// Planted says that the tool reads it with a field that no Kubernetes version has.
	Planted bool `json:"Planted,omitempty"`
	// Scaffolding has the values that no check is about: those that mark a copy, or make the fixture look real.
	Scaffolding []fieldpath.Path `json:"Scaffolding,omitempty"`
	// Generated says that the server makes up the end of its name.
	Generated bool `json:"Generated,omitempty"`
	// Vars expand the profile's paths for this fixture.
	Vars map[string]string `json:"Vars"`

	// Kind and Resource are those of the object that is created. If that is an operator's resource, Places lead to the fixture's parts in it.
	Kind     string                      `json:"Kind"`
	Resource schema.GroupVersionResource `json:"Resource"`
	Places   []profile.Place             `json:"Places,omitempty"`
	// Deployed says that the tool makes the object from its manifest.
	Deployed bool `json:"Deployed,omitempty"`
	// ClusterScoped says that it has no namespace. ListKeys are the server's, for a kind that the catalogue lacks.
	ClusterScoped bool                `json:"ClusterScoped,omitempty"`
	ListKeys      map[string][]string `json:"ListKeys,omitempty"`
	// Filtered says that the tool reads the manifest, and kubeskew creates its output.
	Filtered bool `json:"Filtered,omitempty"`
	// Reach is set if the tool meets the fixture in a webhook, and Validated if that webhook cannot change it.
	Reach     Reach `json:"Reach,omitempty"`
	Validated bool  `json:"Validated,omitempty"`
}

// Scenario is what the profile says of the fixture.
func (f *Fixture) Scenario(job *plan.Job) profile.Scenario {
	scenario := job.Scenario(f.Family)
	scenario.MainContainer = cmp.Or(f.OwnContainer, scenario.MainContainer)
	return scenario
}

// A Part is one check's share of a fixture: the Fields that it is about, and all the Values that it set.
type Part struct {
	Check  string           `json:"Check"`
	Fields []fieldpath.Path `json:"Fields,omitempty"`
	Values []fieldpath.Path `json:"Values,omitempty"`
}

// Reach says how far a request gets towards a tool's webhooks.
type Reach int

// The reaches, from least to most. These numbers are saved.
const (
	NoWebhook  Reach = 1
	NoRule     Reach = 2 // no rule names the resource and operation
	Unselected Reach = 3 // a selector leaves the object out
	Perhaps    Reach = 4 // only the server can tell, as with match conditions
	Called     Reach = 5
)

// A Step is one thing that kubeskew did for a fixture, and how that ended.
type Step struct {
	Fixture string `json:"Fixture"`
	Action  Action `json:"Action"`
	// Name says which of the profile's steps it is, if it is one.
	Name string `json:"Name,omitempty"`
	// Began is the number of events before the step.
	Began int `json:"Began"`
	// Version is the resource version that a write to the fixture left, and Asked the values that it set.
	Version string `json:"Version,omitempty"`
	Asked   JSON   `json:"Asked,omitempty"`
	// Edits are what it changed as the fixture's owner.
	Edits []fixtures.Edit `json:"Edits,omitempty"`
	// Opaque marks an exec step, whose writes are not seen. Version and Deleted then come from a read of the fixture afterwards.
	Opaque  bool `json:"Opaque,omitempty"`
	Deleted bool `json:"Deleted,omitempty"`
	// Manifest is what a deployer was run on, and Wanted what the server stores of that without the tool.
	Manifest JSON `json:"Manifest,omitempty"`
	Wanted   JSON `json:"Wanted,omitempty"`
	// CarriesPart says that it put a part of the fixture into a custom resource.
	CarriesPart bool `json:"CarriesPart,omitempty"`
	// Stored is the server's answer to Baseline and ApplyOutput, or what it held after a deployer's run.
	Stored JSON `json:"Stored,omitempty"`
	Failure
}

// Action is the purpose of a step.
type Action string

// The actions.
const (
	Baseline    Action = "baseline"     // learns what the server stores without the tool
	Prepare     Action = "prepare"      // is one of the profile's given steps, or the like
	Write       Action = "write"        // is what a user would do, through the tool's webhooks and CRD
	Stage       Action = "stage"        // is such a write that brings about a situation, as another manager's does
	RunTool     Action = "run-tool"     // runs a tool that acts once and ends
	ApplyOutput Action = "apply-output" // creates a filter's output
	Validate    Action = "validate"     // is the same with strict validation, and is on record only if that refused it
)

// A Failure is empty if all went well.
type Failure struct {
	Error string `json:"Error,omitempty"`
	// Status is the server's refusal.
	Status *metav1.Status `json:"Status,omitempty"`
	// Exited says that a program ran and failed, and ToolDown that the tool's process had ended.
	Exited   bool `json:"Exited,omitempty"`
	TimedOut bool `json:"TimedOut,omitempty"`
	ToolDown bool `json:"ToolDown,omitempty"`
}

// A Mark says how far kubeskew has got with a fixture.
type Mark struct {
	Fixture string       `json:"Fixture"`
	State   FixtureState `json:"State"`
	Detail  string       `json:"Detail,omitempty"`
}

// FixtureState is a point in a fixture's life.
type FixtureState string

// The states of a fixture.
const (
	// Waiting says that a step waits for what Detail names. Without a Detail, the wait is over.
	Waiting FixtureState = "waiting"
	// Triggered says that all was done which should make the tool act, and Retriggered that some of it was done again.
	Triggered   FixtureState = "triggered"
	Retriggered FixtureState = "retriggered"
	// Settled says that the tool was watched until it was quiet.
	Settled FixtureState = "settled"
	// Vanished says that the last read did not find the fixture.
	Vanished FixtureState = "vanished"
	// Entered begins the situation that Detail names.
	Entered FixtureState = "entered"
	// Handed says that a step gave the fixture to the tool, planted fields and all.
	Handed FixtureState = "handed"
	// NeverQuiet says that the tool was still changing the fixture when the driver stopped waiting.
	NeverQuiet FixtureState = "restless"
	// QuietWhenMuted says that those writes stopped once they were turned into dry runs.
	QuietWhenMuted FixtureState = "quiet-when-muted"
	// Overdue says that the driver waited in vain for the tool to do what it had done for a plain fixture.
	Overdue FixtureState = "overdue"
	// RolledOut says that the fixture's workloads are available. PodRefused says that the server refused one of their Pods,
	// and RolloutStalled that the wait ended otherwise. Detail says why.
	RolledOut      FixtureState = "rolled-out"
	PodRefused     FixtureState = "pod-refused"
	RolloutStalled FixtureState = "rollout-stalled"
	// Overwritten says, on a control, that no stored fixture has the check that Detail names, as the profile overwrites its field or clashes with it.
	Overwritten FixtureState = "overwritten"
)

// A Revision is an object as a watch showed it, less its managed fields.
type Revision struct {
	Resource schema.GroupVersionResource `json:"Resource"`
	Meta     Meta                        `json:"Meta"`
	// Object is nil once it is deleted.
	Object JSON `json:"Object,omitempty"`
	// ByProfile says that it comes not from a watch, but from a profile step that gave another object a status.
	ByProfile bool `json:"ByProfile,omitempty"`
}

// Output is what a filter made of some fixtures.
type Output struct {
	Fixtures []string `json:"Fixtures"`
	// Together says that these were all fixtures, in one stream. If that fails, each goes through alone.
	Together  bool   `json:"Together,omitempty"`
	Documents []JSON `json:"Documents,omitempty"`
	// Unparsable says that the Error is about the output, not about the run.
	Unparsable bool `json:"Unparsable,omitempty"`
	Failure
}

// SampleName stands for the kind in the name of a fixture whose kind the catalogue lacks.
const SampleName = "sample"

// BypassLabel keeps an object from the tool's webhooks. That shows what the server stores without them.
const BypassLabel = diff.BypassLabel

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
