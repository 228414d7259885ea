//go:build soak && linux

package soak

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// An excerpt is a real recording of a correct tool, cut down to one fixture in its first situation and its control.
type excerpt struct {
	*record.Fixture
	kind   fixtures.Kind
	job    *plan.Job
	header record.Header
	events []record.Event
	// stored is the fixture as the tool left it.
	stored *record.Revision
}

// excerptsOf has one for each fixture on which the tool had to act, and one control of each kind.
func excerptsOf(t *testing.T, outcome *harness.Outcome) (excerpts []*excerpt) {
	recording := mainRecording(t, outcome)
	var made []*record.Fixture
	controls := map[plan.Family]*record.Fixture{}
	for _, event := range recording.Events {
		switch f := event.Fixture; {
		case f == nil || f.Situation != "":
		case f.Parts[0].Check == fixtures.Plain().ID && !f.WithStatus:
			controls[f.Family] = f // the last is the one that the judge goes by
		default:
			made = append(made, f)
		}
	}
	for _, control := range controls {
		made = append(made, control)
	}
	for _, f := range made {
		e := &excerpt{Fixture: f, header: recording.Header, job: jobOf(t, outcome, recording.Header, f.Family.Kind)}
		e.kind = e.job.Kind(f.Family.Kind)
		e.cut(recording.Events, controls[f.Family].Name)
		excerpts = append(excerpts, e)
	}
	return excerpts
}

func jobOf(t *testing.T, outcome *harness.Outcome, header record.Header, kind string) *plan.Job {
	loaded, err := profile.Load(filepath.Join(outcome.Dir, outcome.Report.Profile.File), nil)
	must(t, err)
	loaded.Vars = header.Vars
	cluster, job := outcome.Report.Clusters[0], &plan.Job{}
	job.Profile, job.Kinds, job.Strict = loaded, []string{kind}, true
	job.Version.Minor, job.Gates, job.Cluster.Gates = result.Minor(cluster.K8s), cluster.Gates, cluster.FeatureGates
	return job
}

// cut leaves an empty event for each that it drops, since events refer to each other by position.
func (e *excerpt) cut(events []record.Event, control string) {
	e.events = make([]record.Event, len(events))
	isOver := false
	for i, event := range events {
		name := subjectOf(event)
		if name == e.Name && event.Mark != nil {
			isOver = isOver || event.Mark.State == record.Entered || event.Mark.State == record.Settled
		}
		switch {
		case name == e.Name && !isOver && event.Revision != nil:
			e.events[i], e.stored = event, event.Revision
		case name == e.Name && !isOver, name == control && name != e.Name, event.Tool != nil && event.Tool.State == record.Started:
			e.events[i] = event
		}
	}
}

func subjectOf(event record.Event) string {
	switch {
	case event.Fixture != nil:
		return event.Fixture.Name
	case event.Step != nil:
		return event.Step.Fixture
	case event.Mark != nil:
		return event.Mark.Fixture
	case event.Revision != nil:
		return event.Revision.Meta.Name
	case event.Request != nil:
		return event.Request.Name
	}
	return ""
}

// checkOf is the ID of the check that a part is for.
func (e *excerpt) checkOf(part record.Part) string {
	if part.Check == fixtures.Plain().ID && e.WithStatus {
		return fixtures.PlainStatus().ID
	}
	return part.Check
}

// resultsAfter lets the tool PUT this object, and the server store it as it is.
// It gives the results of the fixture's checks and of the plain one, by ID.
func (e *excerpt) resultsAfter(object map[string]any, subresource string) map[string]result.Result {
	put := &record.Request{
		Began: len(e.events), Method: http.MethodPut, Verb: "update", Code: http.StatusOK,
		Resource: e.Resource, Subresource: subresource, Namespace: e.stored.Meta.Namespace, Name: e.Name,
		ResourceVersion: fmt.Sprint(record.VersionNumber(e.stored.Meta.ResourceVersion) + 1_000_000),
	}
	put.SetBody(record.ToJSON(object))
	fieldpath.Set(object, fieldpath.Fields("metadata", "resourceVersion"), put.ResourceVersion)
	revision := &record.Revision{Resource: e.Resource, Meta: e.stored.Meta, Object: record.ToJSON(object)}
	revision.Meta.ResourceVersion = put.ResourceVersion

	recording := &record.Recording{Header: e.header, Events: slices.Concat(e.events, []record.Event{
		{Request: put},
		{Revision: revision},
		{Mark: &record.Mark{Fixture: e.Name, State: record.Settled}},
		{Tool: &record.Tool{State: record.Stopped}},
	})}
	j := judge.New(e.job, timeline.Of(e.job, recording))
	explainer := diagnosis.New(e.job, j)
	results := map[string]result.Result{}
	for _, part := range e.Parts {
		results[e.checkOf(part)] = explainer.Explain(j.Decide(e.checkOf(part), e.Family)).Result
	}
	results[fixtures.Plain().ID] = explainer.Explain(j.Decide(fixtures.Plain().ID, e.Family)).Result
	return results
}
