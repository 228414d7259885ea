package judge

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/allowed"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
)

// An Object identifies an object in the cluster.
type Object struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// find returns the history of a fixture or of a child, or nil. It goes by name and
// owner, never by time: retries for one fixture go on during the next.
func (e *Evidence) find(resource schema.GroupResource, meta record.Meta) *history {
	if meta.Namespace != e.Namespace && meta.Namespace != "" {
		return nil
	}
	name := cmp.Or(meta.Name, meta.GenerateName)
	if f := cmp.Or(e.byName[name], e.byName[spelledName().FindString(name)]); f != nil && f.Resource.GroupResource() == resource && (f.Name == name || f.Generated) {
		return f.self
	}
	for _, f := range e.parents[resource] {
		if rule := f.childRuleFor(resource, name, meta.OwnerReferences); rule != nil {
			return f.childHistory(rule, name)
		}
	}
	return nil
}

// historyOf finds the history of any object, or starts one.
func (e *Evidence) historyOf(resource schema.GroupVersionResource, meta record.Meta, content record.JSON) *history {
	if h := e.find(resource.GroupResource(), meta); h != nil {
		return h
	}
	key := Object{resource.GroupResource().WithVersion(""), meta.Namespace, cmp.Or(meta.Name, meta.GenerateName)}
	h := e.unlistedBy[key]
	if h != nil {
		return h
	}
	h = &history{stage: inUnlisted, name: key.Name}
	if h.kind, _ = fixtures.KindOf(resource.GroupResource()); h.kind.Name == "" {
		h.kind = e.sampled[resource.GroupResource()]
	}
	e.unlistedBy[key], e.unlisted = h, append(e.unlisted, h)

	clues := []string{key.Name}
	for _, owner := range meta.OwnerReferences {
		clues = append(clues, owner.Name)
	}
	if h.kind.Name != "" {
		clues = append(clues, content.String()) // a copy has the fixture's labels
	}
	for _, name := range spelledName().FindAllString(strings.Join(clues, " "), -1) {
		if h.fixture = e.byName[name]; h.fixture != nil {
			h.fixture.related = append(h.fixture.related, h)
			break
		}
	}
	return h
}

func (e *Evidence) addRevision(revision *record.Revision) *fixture {
	h := e.historyOf(revision.Resource, revision.Meta, revision.Object)
	if !revision.ByProfile || h.stage == inUnlisted {
		h.add(revision, e.events)
	}
	return h.fixture
}

// selects says whether a request for a collection covers an object. Which objects it touched is not recorded.
func selects(request *record.Request, object map[string]any) bool {
	_, text, _ := strings.Cut(request.URL, "?")
	query, _ := url.ParseQuery(text)
	byLabels, labelErr := labels.Parse(query.Get("labelSelector"))
	byFields, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if object == nil || labelErr != nil || fieldErr != nil {
		return false
	}
	held := unstructured.Unstructured{Object: object}
	values := fields.Set{}
	for _, requirement := range byFields.Requirements() {
		if value, found, _ := unstructured.NestedFieldNoCopy(object, strings.Split(requirement.Field, ".")...); found {
			values[requirement.Field] = fmt.Sprint(value)
		}
	}
	return byLabels.Matches(labels.Set(held.GetLabels())) && byFields.Matches(values)
}

func (e *Evidence) addRequest(request *record.Request) *fixture {
	e.last = append(e.last[max(0, len(e.last)+1-lastRequestsKept):], request)
	e.countUse(request)
	e.addRead(request)
	if request.Succeeded() && request.Verb != "update" && request.Verb != "create" {
		e.read[request.Resource.GroupResource()] = true
	}
	meta := request.Meta
	meta.Name, meta.Namespace = request.Name, request.Namespace
	if request.Verb == "delete" || request.Subresource == "eviction" {
		if h := e.find(request.Resource.GroupResource(), meta); h != nil && request.Succeeded() && !request.DryRun {
			h.deletedByTool = true
		}
	}
	if request.Verb == "deletecollection" && request.Succeeded() && !request.DryRun && (request.Namespace == e.Namespace || request.Namespace == "") {
		for _, f := range e.fixtures {
			if f.Resource.GroupResource() == request.Resource.GroupResource() && selects(request, f.self.latest()) {
				f.self.deletedByTool = true
			}
		}
	}
	// Events and reviews, such as TokenReviews, change no object.
	if !isWrite(request) || request.Resource.Resource == "events" || strings.HasSuffix(request.Resource.Resource, "reviews") {
		return nil
	}
	if isRefused(request) {
		e.lastRefused = request
	}
	if request.Succeeded() && !request.DryRun {
		e.seen[allowed.Seen{Resource: request.Resource.GroupResource(), Subresource: request.Subresource, Verb: request.Verb}] = true
		if request.Code == http.StatusCreated && request.Subresource == "" {
			e.made = append(e.made, Object{request.Resource, request.Namespace, request.Name})
			e.seen[allowed.Seen{Resource: request.Resource.GroupResource(), Verb: "create"}] = true
		}
	}
	h := e.historyOf(request.Resource, meta, request.Body)
	h.addWrite(&write{Request: request, history: h, at: e.events, stepsBefore: e.steps, read: e.lastRead(h, request.Resource.GroupResource())})
	return h.fixture
}

func isWrite(request *record.Request) bool {
	return slices.Contains([]string{"create", "update", "patch"}, request.Verb)
}

func (e *Evidence) addAdmission(recorded *record.Admission) *fixture {
	e.seen[allowed.Seen{Resource: recorded.Resource.GroupResource(), Subresource: recorded.Subresource, Operation: recorded.Operation}] = true
	if !recorded.Allowed {
		e.addComplaints(complaint.In(recorded.Message)...)
	}
	meta := record.Meta{Name: recorded.Name, Namespace: recorded.Namespace}
	if meta.Name == "" {
		meta.GenerateName = record.MetaOf(recorded.Object).GenerateName
	}
	h := e.find(recorded.Resource.GroupResource(), meta)
	if h == nil || h.stage == inChild || recorded.DryRun {
		return nil
	}
	h.fixture.admissions = append(h.fixture.admissions, newAdmission(recorded, e.events))
	return h.fixture
}
