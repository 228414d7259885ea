// Package judge turns a recording and a profile into findings. It has no lock,
// clock, client or file, so the same recording always gets the same answer.
// rules.go lists the rules.
package judge

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/allowed"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
)

const lastRequestsKept = 12

// Evidence is a recording, sorted by fixture. It is for one goroutine at a time.
type Evidence struct {
	record.Header
	job      *plan.Job
	families []plan.Family
	// sampled are the kinds that the catalogue lacks, and that come from samples. skips say why a kind or family got no fixture.
	sampled map[schema.GroupResource]fixtures.Kind
	skips   []*record.Skip

	events, steps int
	fixtures      []*fixture
	byName        map[string]*fixture
	// parents are the fixtures that expect a child of a resource.
	parents map[schema.GroupResource][]*fixture
	// groups has, for each family, one group for each start of the tool in which it was tried.
	groups map[plan.Family][]*group
	extras map[plan.Family][]*fixture
	// unlisted are the objects that are no fixture and no child, in the order in which they turned up.
	unlisted   []*history
	unlistedBy map[Object]*history
	// made are the objects that the tool created.
	made []Object

	// starts are the positions at which the tool started, and runs counts the runs of one that acts once.
	starts []int
	runs   int
	// broke says why nothing in the recording can be trusted, and crash tells of a tool that ended by itself.
	broke, crash *record.Tool
	// falseStarts are the crashes after which the tool was started again.
	falseStarts []*record.Tool
	log         string
	gap         bool
	// complaints are the first about each field that the tool does not know.
	complaints []complaint.Complaint
	// rounds are all the recordings with a status, once the last has been made.
	rounds []*Evidence
	// streamRefusal is how a filter failed when given all fixtures in one stream.
	streamRefusal *refusal

	uses map[schema.GroupVersionResource]*use
	seen map[allowed.Seen]bool
	// read are the resources that the tool read from the server, where the proxy can plant fields.
	read  map[schema.GroupResource]bool
	reads map[reading]*record.Request
	// last are the tool's last requests, and lastRefused its last write that was refused.
	last        []*record.Request
	lastRefused *record.Request
	notes       []string

	// These are caches, which Add clears.
	strays     []stray
	deliberate []string
}

// A group is a control and the packs that follow it.
type group struct {
	control *fixture
	packs   []*fixture
}

// Read sorts a recording. The job gives the profile, the server and the flags.
func Read(job *plan.Job, recording *record.Recording) *Evidence {
	e := &Evidence{
		Header: recording.Header, job: job, families: job.Families(), sampled: map[schema.GroupResource]fixtures.Kind{},
		byName: map[string]*fixture{}, parents: map[schema.GroupResource][]*fixture{},
		groups: map[plan.Family][]*group{}, extras: map[plan.Family][]*fixture{}, unlistedBy: map[Object]*history{},
		uses: map[schema.GroupVersionResource]*use{}, seen: map[allowed.Seen]bool{}, read: map[schema.GroupResource]bool{},
		reads: map[reading]*record.Request{},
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
		e.steps++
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
	case event.Skip != nil:
		e.skips = append(e.skips, event.Skip)
	case event.Complaint != nil:
		e.addComplaints(*event.Complaint)
	case event.Gap:
		e.gap = true
	default:
		e.notes = append(e.notes, event.Note)
	}
	if e.events, e.strays, e.deliberate = e.events+1, nil, nil; f == nil {
		return ""
	}
	f.judged = nil
	return f.Name
}

func (e *Evidence) addTool(tool *record.Tool) {
	e.log = cmp.Or(tool.Log, e.log)
	switch tool.State {
	case record.Started:
		if e.starts = append(e.starts, e.events); e.crash != nil && e.job.Predecessor == nil {
			e.falseStarts, e.crash = append(e.falseStarts, e.crash), nil
		}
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
	case f.isExtra():
		e.extras[f.Family] = append(e.extras[f.Family], f)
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

// groupOf is the family's group in the tool's last start, or nil.
func (e *Evidence) groupOf(family plan.Family) *group {
	if groups := e.groups[family]; len(groups) > 0 {
		return groups[len(groups)-1]
	}
	return nil
}

// Serves says whether this process of the tool is the one that handles a family.
func (e *Evidence) Serves(family plan.Family) bool { return slices.Contains(e.families, family) }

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

// LastRequests lists the tool's last requests. Its last refused write is always included.
func (e *Evidence) LastRequests() (lines []string) {
	if e.lastRefused != nil && !slices.Contains(e.last, e.lastRefused) {
		lines = append(lines, e.lastRefused.Summary())
	}
	for _, request := range e.last {
		lines = append(lines, request.Summary())
	}
	return lines
}
