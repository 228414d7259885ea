// Package judge turns a recording and a profile into findings. It has no lock,
// clock, client or file, so the same recording always gets the same answer.
// rules.go lists the rules.
package judge

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

const lastRequestsKept = 12

// Evidence is a recording, sorted by fixture. It is for one goroutine at a time.
type Evidence struct {
	record.Header
	job *plan.Job

	events   int
	fixtures []*fixture
	byName   map[string]*fixture
	// parents are the fixtures that expect a child of a resource.
	parents map[schema.GroupResource][]*fixture
	// groups has, for each family, one group for each start of the tool in which it was tried.
	groups map[plan.Family][]*group

	// starts are the positions at which the tool started.
	starts []int
	// broke says why nothing in the recording can be trusted, and crash tells of a tool that ended by itself.
	broke, crash *record.Tool
	log          string
	gap          bool
	// streamRefusal is how a filter failed on all fixtures together.
	streamRefusal *refusal

	uses  map[schema.GroupVersionResource]*use
	last  []*record.Request
	notes []string
}

// A group is a control and the packs that follow it.
type group struct {
	control *fixture
	packs   []*fixture
}

// Read sorts a recording. The job gives the profile, the server and the flags.
func Read(job *plan.Job, recording *record.Recording) *Evidence {
	e := &Evidence{
		Header: recording.Header, job: job, byName: map[string]*fixture{}, parents: map[schema.GroupResource][]*fixture{},
		groups: map[plan.Family][]*group{}, uses: map[schema.GroupVersionResource]*use{},
	}
	for _, event := range recording.Events {
		e.Add(event)
	}
	return e
}

// Add takes the recording's next event, and names the fixture that it concerns, if it concerns one.
func (e *Evidence) Add(event record.Event) (name string) {
	var f *fixture
	switch {
	case event.Tool != nil:
		e.addTool(event.Tool)
	case event.Fixture != nil:
		if err := e.addFixture(event.Fixture); err != nil {
			e.addTool(&record.Tool{State: record.Broken, Cause: "preparing a " + event.Fixture.Family.Kind + ": " + err.Error()})
		}
	case event.Step != nil:
		if f = e.byName[event.Step.Fixture]; f != nil {
			f.addStep(event.Step)
		}
	case event.Mark != nil:
		if f = e.byName[event.Mark.Fixture]; f != nil {
			f.addMark(event.Mark)
		}
	case event.Revision != nil:
		f = e.addRevision(event.Revision)
	case event.Request != nil:
		f = e.addRequest(event.Request)
	case event.Admission != nil:
		f = e.addAdmission(event.Admission)
	case event.Output != nil:
		e.addOutput(event.Output)
	case event.Gap:
		e.gap = true
	default:
		e.notes = append(e.notes, event.Note)
	}
	if e.events++; f == nil {
		return ""
	}
	f.judged = nil
	return f.Name
}

func (e *Evidence) addTool(tool *record.Tool) {
	e.log = cmp.Or(tool.Log, e.log)
	switch tool.State {
	case record.Started:
		e.starts = append(e.starts, e.events)
	case record.Crashed:
		e.crash = tool
	case record.Stopped:
	default:
		e.broke = cmp.Or(e.broke, tool)
	}
}

func (e *Evidence) addFixture(recorded *record.Fixture) error {
	f, err := newFixture(e, recorded)
	if err != nil {
		return err
	}
	e.fixtures, e.byName[f.Name] = append(e.fixtures, f), f
	for _, rule := range f.childRules {
		resource := rule.kind.GVR.GroupResource()
		e.parents[resource] = append(e.parents[resource], f)
	}
	switch groups, whole := e.groups[f.Family], e.byName[f.SplitFrom]; {
	case whole != nil && whole != f:
		whole.pieces = append(whole.pieces, f)
	case f.isControl():
		e.groups[f.Family] = append(groups, &group{control: f})
	case len(groups) > 0:
		last := groups[len(groups)-1]
		last.packs = append(last.packs, f)
	}
	return nil
}

// find returns the fixture that an object belongs to and, unless it is the fixture itself, which child it is.
// It goes by name and owner, never by time: retries for one fixture go on during the next.
func (e *Evidence) find(resource schema.GroupResource, name string, owners []metav1.OwnerReference) (*fixture, *childRule) {
	if f := e.byName[name]; f != nil && f.Resource.GroupResource() == resource {
		return f, nil
	}
	for _, f := range e.parents[resource] {
		if rule := f.childRuleFor(resource, name, owners); rule != nil {
			return f, rule
		}
	}
	return nil, nil
}

func (e *Evidence) addRevision(revision *record.Revision) *fixture {
	f, rule := e.find(revision.Resource.GroupResource(), revision.Meta.Name, revision.Meta.OwnerReferences)
	if f != nil {
		f.historyOf(rule, revision.Meta.Name).add(revision, e.events)
	}
	return f
}

func (e *Evidence) addRequest(request *record.Request) *fixture {
	e.last = append(e.last[max(0, len(e.last)+1-lastRequestsKept):], request)
	e.countUse(request)
	if !slices.Contains([]string{"create", "update", "patch"}, request.Verb) || request.DryRun || request.Namespace != e.Namespace {
		return nil
	}
	name := cmp.Or(request.Name, request.Meta.GenerateName)
	f, rule := e.find(request.Resource.GroupResource(), name, request.Meta.OwnerReferences)
	if f != nil {
		f.addWrite(&write{Request: request, history: f.historyOf(rule, name), at: e.events})
	}
	return f
}

func (e *Evidence) addAdmission(recorded *record.Admission) *fixture {
	f, rule := e.find(recorded.Resource.GroupResource(), recorded.Name, nil)
	if f == nil || rule != nil || recorded.DryRun || recorded.Subresource != "" || recorded.Namespace != e.Namespace {
		return nil
	}
	f.admissions = append(f.admissions, newAdmission(recorded, e.events))
	return f
}

// groupOf is the family's group in the tool's last start, or nil.
func (e *Evidence) groupOf(family plan.Family) *group {
	if groups := e.groups[family]; len(groups) > 0 {
		return groups[len(groups)-1]
	}
	return nil
}

// Acted says whether the tool did its job on any control.
func (e *Evidence) Acted() bool {
	for family := range e.groups {
		if !family.OptedOut && e.groupOf(family).control.acted() {
			return true
		}
	}
	return false
}

// Log is the end of the tool's log.
func (e *Evidence) Log() string { return e.log }

// LastRequests are the last that the tool made.
func (e *Evidence) LastRequests() (lines []string) {
	for _, request := range e.last {
		lines = append(lines, request.Summary())
	}
	return lines
}
