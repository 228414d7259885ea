package trial

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

const (
	lastRequestsKept = 12
	// clockSkew allows for a node whose clock is behind ours.
	clockSkew = time.Minute
)

// A tracker hands each request, admission and revision to its subject. It goes
// by name and owner, never by time: retries for one fixture go on during the next.
type tracker struct {
	namespace string
	since     time.Time
	probed    atomic.Bool
	// advanced is when the tool last got somewhere with a fixture.
	advanced atomic.Pointer[time.Time]
	clock    quietClock

	mu       sync.Mutex
	subjects []*subject
	byName   map[string]*subject
	// parents are the subjects that expect a child of a resource.
	parents map[schema.GroupResource][]*subject
	uses    map[schema.GroupVersionResource]*Use
	last    []string
	leases  []record.Request
}

// Use is how a tool fared with one version of a resource.
type Use struct {
	Resource schema.GroupVersionResource
	// Request is its first request for it.
	Request string
	Served  bool
}

func newTracker(namespace string) *tracker {
	return &tracker{
		namespace: namespace, since: time.Now().Add(-clockSkew), byName: map[string]*subject{},
		parents: map[schema.GroupResource][]*subject{}, uses: map[schema.GroupVersionResource]*Use{},
	}
}

func (t *tracker) add(s *subject) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.subjects, t.byName[s.name] = append(t.subjects, s), s
	for _, child := range s.children {
		t.parents[child.kind.GVR.GroupResource()] = append(t.parents[child.kind.GVR.GroupResource()], s)
	}
}

func (t *tracker) all() []*subject {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.subjects)
}

// find returns the subject that an object belongs to and, unless it is the fixture itself, which child it is.
func (t *tracker) find(resource schema.GroupResource, name string, owners []metav1.OwnerReference) (*subject, *childRule) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.byName[name]; s != nil && s.resource.GroupResource() == resource {
		return s, nil
	}
	for _, s := range t.parents[resource] {
		if rule := s.childRule(resource, name, owners); rule != nil {
			return s, rule
		}
	}
	return nil, nil
}

// Request implements record.Sink.
func (t *tracker) Request(request record.Request) {
	if request.Time.Before(t.since) {
		return // an audit log may be older than the run
	}
	t.count(request)
	writes := request.Verb == "create" || request.Verb == "update" || request.Verb == "patch"
	if !writes || request.DryRun || request.Namespace != t.namespace {
		return
	}
	name := request.Name
	if name == "" {
		name = request.Meta.GenerateName
	}
	if s, rule := t.find(request.Resource.GroupResource(), name, request.Meta.OwnerReferences); s != nil {
		if s.wrote(&write{Request: request, name: name, child: rule}) <= writesThatAdvance && succeeded(&request) && request.Subresource == "" {
			t.advance()
		}
	}
}

// writesThatAdvance is how many writes to a fixture count as getting on with it. Some healthy tools never go quiet.
const writesThatAdvance = 4

func (t *tracker) advance() {
	t.clock.restart()
	now := time.Now()
	t.advanced.Store(&now)
}

func (t *tracker) idle() time.Duration { return time.Since(*t.advanced.Load()) }

func (t *tracker) count(request record.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := Summary(&request)
	if t.last = append(t.last, line); len(t.last) > lastRequestsKept {
		t.last = t.last[1:]
	}
	if request.Resource.Empty() {
		return
	}
	use := t.uses[request.Resource]
	if use == nil {
		use = &Use{Resource: request.Resource, Request: line}
		t.uses[request.Resource] = use
	}
	use.Served = use.Served || succeeded(&request)
	if request.Resource.Resource == "leases" && request.Verb == "create" && succeeded(&request) {
		t.leases = append(t.leases, request)
	}
}

func (t *tracker) takeLeases() (leases []record.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	leases, t.leases = t.leases, nil
	return leases
}

// Admission implements record.Sink.
func (t *tracker) Admission(admission record.Admission) {
	if admission.Webhook == hooks.ProbeWebhook {
		t.probed.Store(true)
		return
	}
	if admission.DryRun || admission.Subresource != "" || admission.Namespace != t.namespace {
		return
	}
	if s, rule := t.find(admission.Resource.GroupResource(), admission.Name, nil); s != nil && rule == nil {
		s.admitted(&admission)
	}
}

func succeeded(request *record.Request) bool {
	return request.Code >= http.StatusOK && request.Code < http.StatusMultipleChoices
}

// Summary is a request in one line.
func Summary(request *record.Request) string {
	path, _, _ := strings.Cut(request.URL, "?")
	var form string
	switch {
	case request.Verb == "watch":
		form = " (watch)"
	case request.PatchType != "":
		form = " (" + strings.TrimPrefix(string(request.PatchType), "application/") + ")"
	case request.Protobuf:
		form = " (protobuf)"
	}
	return fmt.Sprintf("%s %s%s: %d", request.Method, path, form, request.Code)
}

// LastRequests are the last that the tool made.
func (s *Session) LastRequests() []string {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	return slices.Clone(s.tracker.last)
}

// Uses lists every version of a resource that the tool asked for.
func (s *Session) Uses() (uses []Use) {
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	for _, use := range s.tracker.uses {
		uses = append(uses, *use)
	}
	slices.SortFunc(uses, func(a, b Use) int { return strings.Compare(a.Resource.String(), b.Resource.String()) })
	return uses
}
