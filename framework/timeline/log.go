package timeline

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
)

// A Log files the events of a recording by fixture and by object. It is for one goroutine at a time.
type Log struct {
	job *plan.Job
	// timeline has all but the fixtures and the writes, which are built at the end.
	timeline Timeline
	// position is the number of events so far.
	position int

	fixtures []*fixtureLog
	byName   map[string]*fixtureLog
	// controls has the latest plain fixture of each family.
	controls map[plan.Family]*fixtureLog
	// parents are the fixtures that expect a child of a resource.
	parents map[schema.GroupResource][]*fixtureLog
	// sampledKinds are those that the catalogue lacks.
	sampledKinds map[schema.GroupResource]fixtures.Kind

	// objects has the children and the unlisted objects.
	objects  map[objectKey]*objectLog
	unlisted []*objectLog
	// stepsByVersion finds the step of kubeskew's that was answered with a resource version.
	stepsByVersion map[string]*step
	// reads are the tool's successful ones, by resource.
	reads  map[schema.GroupResource][]request
	hasGap bool
}

// These are events with their positions in the recording.
type (
	request struct {
		*record.Request
		at int
	}
	call struct {
		*record.Admission
		at int
	}
	mark struct {
		*record.Mark
		at int
	}
)

// A fixtureLog has the events that concern one fixture.
type fixtureLog struct {
	*record.Fixture
	log      *Log
	kind     fixtures.Kind
	profile  *Profile
	manifest func() Object

	// process is the index of the tool's start in which it was triggered, or else made.
	process int

	self *objectLog
	// related are the unlisted objects that name the fixture.
	children, related []*objectLog
	steps             []*step
	marks             []mark
	phases            []Phase
	// baseline is the step that showed what the server stores without the tool.
	baseline *step
	// output is what a filter printed for it.
	output    *output
	splitInto []string

	// events counts its events, so that progress is worked out only after a new one.
	events int
	cache  cache
}

// NewLog begins the log of a recording.
func NewLog(job *plan.Job, header record.Header) *Log {
	return &Log{
		job:            job,
		timeline:       Timeline{Header: header, Families: job.Families()},
		byName:         map[string]*fixtureLog{},
		controls:       map[plan.Family]*fixtureLog{},
		parents:        map[schema.GroupResource][]*fixtureLog{},
		sampledKinds:   map[schema.GroupResource]fixtures.Kind{},
		objects:        map[objectKey]*objectLog{},
		stepsByVersion: map[string]*step{},
		reads:          map[schema.GroupResource][]request{},
	}
}

// Add takes the recording's next event.
func (l *Log) Add(event record.Event) {
	switch {
	case event.Tool != nil:
		l.addToolState(event.Tool)
	case event.Fixture != nil:
		if err := l.addFixture(event.Fixture); err != nil {
			cause := "preparing a " + event.Fixture.Family.Kind + ": " + err.Error()
			l.addToolState(&record.Tool{State: record.Broken, Cause: cause})
		}
	case event.Step != nil:
		l.addStep(event.Step)
	case event.Mark != nil:
		l.addMark(event.Mark)
	case event.Revision != nil:
		l.addRevision(event.Revision)
	case event.Request != nil:
		l.addRequest(event.Request)
	case event.Admission != nil:
		l.addCall(event.Admission)
	case event.Output != nil:
		l.addOutput(event.Output)
	case event.Skip != nil:
		l.timeline.Skips = append(l.timeline.Skips, event.Skip)
	case event.Complaint != nil:
		l.addComplaint(*event.Complaint)
	case event.Gap:
		l.hasGap = true
	default:
		l.timeline.Notes = append(l.timeline.Notes, event.Note)
	}
	l.position++
}

func (l *Log) addToolState(tool *record.Tool) {
	t := &l.timeline
	t.ToolLog = cmp.Or(tool.Log, t.ToolLog)
	switch tool.State {
	case record.Started:
		t.Processes = append(t.Processes, Process{StartedAt: l.position, Planted: tool.Planted})
	case record.Crashed:
		if len(t.Processes) > 0 {
			t.Processes[len(t.Processes)-1].Crash = tool
		}
	case record.Stopped:
	default:
		t.Abort = cmp.Or(t.Abort, tool)
	}
}

func (l *Log) addFixture(recorded *record.Fixture) (err error) {
	if len(recorded.Parts) == 0 || !slices.Contains(l.timeline.Families, recorded.Family) {
		return errors.New("the profile calls for no such fixture")
	}
	if record.MetaOf(recorded.Manifest).Name == "" {
		return errors.New("the recording lacks its manifest")
	}
	f := &fixtureLog{Fixture: recorded, log: l, kind: l.job.Kind(recorded.Family.Kind)}
	f.process = max(len(l.timeline.Processes)-1, 0)
	f.manifest = sync.OnceValue(recorded.Manifest.Object)
	if f.kind.Sampled {
		f.kind.GVR, f.kind.Keys, f.kind.ClusterScoped = recorded.Resource, recorded.ListKeys, recorded.ClusterScoped
		l.sampledKinds[recorded.Resource.GroupResource()] = f.kind
	}
	if f.profile, err = profileFor(l.job, recorded, f.kind); err != nil {
		return err
	}
	f.self = &objectLog{fixture: f, resource: recorded.Resource, name: f.Name}
	if f.Places == nil {
		f.self.kind = f.kind
	}
	f.phases = []Phase{{Situation: f.firstSituation(), From: l.position}}

	l.fixtures = append(l.fixtures, f)
	l.byName[f.Name] = f
	if f.isControl() {
		l.controls[f.Family] = f
	}
	if batch := l.byName[f.SplitFrom]; batch != nil && batch != f {
		batch.splitInto = append(batch.splitInto, f.Name)
	}
	for _, rule := range f.profile.ChildRules {
		resource := rule.Kind.GVR.GroupResource()
		l.parents[resource] = append(l.parents[resource], f)
	}
	return nil
}

func (f *fixtureLog) isControl() bool {
	return f.Parts[0].Check == fixtures.Plain().ID && !f.WithStatus && f.Situation == ""
}

func (l *Log) addRevision(recorded *record.Revision) {
	object := l.objectFor(recorded.Resource, recorded.Meta, recorded.Object)
	if kind := object.kind.Name; kind != "" && !slices.Contains(l.timeline.StoredKinds, kind) {
		l.timeline.StoredKinds = append(l.timeline.StoredKinds, kind)
	}
	// The watch shows a fixture's and a child's revisions, in their order.
	if !recorded.ByProfile || object.isUnlisted() {
		object.addRevision(recorded, l.position)
	}
}

func (l *Log) addRequest(recorded *record.Request) {
	l.timeline.Requests = append(l.timeline.Requests, recorded)
	sent := request{recorded, l.position}
	resource := recorded.Resource.GroupResource()
	meta := recorded.Meta
	meta.Name, meta.Namespace = recorded.Name, recorded.Namespace

	tookEffect := recorded.Succeeded() && !recorded.DryRun
	switch {
	case recorded.Verb == "delete" || recorded.Subresource == "eviction":
		if object := l.find(resource, meta); object != nil && tookEffect {
			object.addDeletion(sent)
		}
	case recorded.Verb == "deletecollection" && tookEffect:
		l.addCollectionDeletion(sent)
	case recorded.IsWrite() && changesObjects(resource):
		l.objectFor(recorded.Resource, meta, recorded.Body).addRequest(sent)
	case recorded.Succeeded() || recorded.Code == http.StatusSwitchingProtocols:
		l.reads[resource] = append(l.reads[resource], sent)
	}
}

// changesObjects is false for Events, and for reviews such as TokenReviews.
func changesObjects(resource schema.GroupResource) bool {
	return resource.Resource != "events" && !strings.HasSuffix(resource.Resource, "reviews")
}

func (l *Log) addCall(recorded *record.Admission) {
	l.timeline.Calls = append(l.timeline.Calls, recorded)
	if !recorded.Allowed {
		for _, found := range complaint.In(recorded.Message) {
			l.addComplaint(found)
		}
	}
	if object := l.objectShownIn(recorded); object != nil && !recorded.DryRun {
		object.calls = append(object.calls, call{recorded, l.position})
		object.touch()
	}
}

// objectShownIn finds the object that a call is about. Nothing else may ever show a controller's Pod, so that gets its log here.
func (l *Log) objectShownIn(recorded *record.Admission) *objectLog {
	shown := record.MetaOf(recorded.Object)
	meta := record.Meta{Name: recorded.Name, GenerateName: shown.GenerateName, Namespace: recorded.Namespace}
	if object := l.find(recorded.Resource.GroupResource(), meta); object != nil {
		return object
	}
	meta.OwnerReferences = shown.OwnerReferences
	if _, isControlled := l.controllingWorkload(meta); isControlled {
		return l.objectFor(recorded.Resource, meta, recorded.Object)
	}
	return nil
}

func (l *Log) addComplaint(found complaint.Complaint) {
	sameField := func(known complaint.Complaint) bool { return known.Field == found.Field }
	if !slices.ContainsFunc(l.timeline.Complaints, sameField) {
		l.timeline.Complaints = append(l.timeline.Complaints, found)
	}
}
