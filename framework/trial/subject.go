package trial

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Beyond this many, a subject keeps no more bodies: a tool may write in a hot loop.
const bodiesKept = 64

// A subject is one fixture, and all that happens to it.
type subject struct {
	plan.Family
	name     string
	kind     fixtures.Kind
	toolType profile.Type
	checks   []*fixtures.Check // none for the plain control
	fixture  fixtures.Fixture
	scenario profile.Scenario
	vars     profile.Vars

	// object is what we create: the fixture, or an operator's resource around its pod.
	object          *unstructured.Unstructured
	resource        schema.GroupVersionResource
	resourcePodSpec fieldpath.Path

	owns         []fieldpath.Path
	actedWhen    []profile.Condition
	expect       []profile.Expectation
	children     []*childRule
	callIsEnough bool
	planted      bool
	filtered     *filtered

	mu sync.Mutex
	// changed is closed, and made anew, at each change.
	changed chan struct{}
	// baseline is what the server stores without the tool.
	baseline   map[string]any
	unstored   map[*fixtures.Check][]string
	fixtureLog *history
	childLogs  []*history
	// asked has the values that our own updates set, by path. They are neither loss nor proof.
	asked       map[string][]any
	ourVersions map[string]bool
	writes      []*write
	accepted    int
	seenAt      map[string]time.Time // by resource version
	writeOf     map[string]*write    // by the resource version that it left
	admissions  []*record.Admission
	// refusal is one that we met ourselves: in a write through the tool's webhook, or in running it.
	refusal *Refusal
	trouble *Finding
	// mayGoUncalled says that match conditions may rightly keep the object from the webhook.
	mayGoUncalled bool
	waitingFor    *profile.WaitFor
	triggered     bool
	retriggered   int
	settled       bool
	pieces        []*subject
	judgement     *judgement
}

// A childRule finds one of the profile's children.
type childRule struct {
	kind fixtures.Kind
	glob string
}

// A write is a request by the tool that concerns a subject.
type write struct {
	record.Request
	name       string
	child      *childRule
	bodyDigest string
	// meant has the paths that a refused write would have set.
	meant map[string]bool
}

func objectKey(object client.Object) client.ObjectKey { return client.ObjectKeyFromObject(object) }

// isOwn says that the fixture is one of the user's.
func (s *subject) isOwn() bool { return len(s.checks) == 1 && plan.IsOwn(s.checks[0]) }

// change runs under the lock, and wakes whoever follows the subject.
func (s *subject) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *subject) nextChange() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// await returns once a condition holds. It is tested under the lock.
func (s *subject) await(ctx context.Context, holds func() bool) error {
	for {
		s.mu.Lock()
		met, changed := holds(), s.changed
		s.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *subject) childRule(resource schema.GroupResource, name string, owners []metav1.OwnerReference) *childRule {
	owned := slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Name == s.name && owner.Kind == s.object.GetKind()
	})
	for _, rule := range s.children {
		if rule.kind.GVR.GroupResource() != resource {
			continue
		}
		// A patch names no owner, but the child is known by then.
		if rule.glob != "" && fieldpath.Glob(rule.glob, name) || rule.glob == "" && (owned || s.knowsChild(rule, name)) {
			return rule
		}
	}
	return nil
}

func (s *subject) knowsChild(rule *childRule, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.historyOf(rule, name) != nil || slices.ContainsFunc(s.writes, func(w *write) bool { return w.child == rule && w.name == name })
}

func (s *subject) historyOf(rule *childRule, name string) *history {
	if rule == nil {
		return s.fixtureLog
	}
	for _, log := range s.childLogs {
		if log.rule == rule && log.name == name {
			return log
		}
	}
	return nil
}

func (s *subject) histories() []*history { return append([]*history{s.fixtureLog}, s.childLogs...) }

// wrote records a write, and returns how many to the object itself the server has accepted for each trigger, rounded up.
func (s *subject) wrote(w *write) (accepted int) {
	w.bodyDigest, w.Meta = fmt.Sprint(crc32.ChecksumIEEE(w.Body)), metav1.ObjectMeta{}
	s.change(func() {
		if len(s.writes) >= bodiesKept {
			w.Body = nil
		}
		s.writes = append(s.writes, w)
		if succeeded(&w.Request) && w.Subresource == "" {
			s.accepted++
		}
		// A write that changes nothing is answered with the revision that was there, which is someone else's.
		seen, wasThere := s.seenAt[w.ResourceVersion]
		if succeeded(&w.Request) && s.writeOf[w.ResourceVersion] == nil && (!wasThere || !seen.Before(w.Time)) {
			s.writeOf[w.ResourceVersion] = w
		}
		accepted = (s.accepted + s.retriggered) / (1 + s.retriggered)
	})
	return accepted
}

func (s *subject) admitted(admission *record.Admission) {
	s.change(func() {
		if len(s.admissions) >= bodiesKept {
			admission.Object = nil
		}
		s.admissions = append(s.admissions, admission)
	})
}

func (s *subject) observe(rule *childRule, object *unstructured.Unstructured, deleted bool) {
	s.change(func() {
		log := s.historyOf(rule, object.GetName())
		if log == nil {
			log = &history{stage: InChild, rule: rule, kind: rule.kind, name: object.GetName()}
			s.childLogs = append(s.childLogs, log)
		}
		if log.gone = deleted || object.GetDeletionTimestamp() != nil; !deleted {
			unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
			log.revisions = append(log.revisions, &revision{version: object.GetResourceVersion(), object: object.Object})
			s.seenAt[object.GetResourceVersion()] = time.Now()
			s.digest(log)
		}
	})
}

func (s *subject) vanished() { s.change(func() { s.fixtureLog.gone = true }) }

// ours records a write of our own to the fixture, and the values that it asked for.
func (s *subject) ours(stored *unstructured.Unstructured, asked map[string]any) {
	s.change(func() {
		s.ourVersions[stored.GetResourceVersion()] = true
		s.ask(asked)
	})
}

func (s *subject) ask(values map[string]any) {
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: values}, s.kind.ListKeys) {
		s.asked[leaf.Path.String()] = append(s.asked[leaf.Path.String()], leaf.Value)
	}
}

func (s *subject) weAsked(c change) bool {
	if c.Type != diff.Removed {
		return slices.ContainsFunc(s.asked[c.key], func(value any) bool { return diff.Equal(value, c.After) })
	}
	// In a merge patch, null removes.
	for depth := len(c.Path); depth > 0 && len(s.asked) > 0; depth-- {
		if slices.Contains(s.asked[c.Path[:depth].String()], nil) {
			return true
		}
	}
	return false
}

func (s *subject) withFinalizers() (objects []*unstructured.Unstructured) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, log := range s.histories() {
		if object := (&unstructured.Unstructured{Object: log.latest()}); len(object.GetFinalizers()) > 0 {
			objects = append(objects, object.DeepCopy())
		}
	}
	return objects
}
