package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// The profiles. Each tool's job is to set the annotation "done", but the operator's is to make a Deployment.
const (
	deployments = "kinds: [Deployment]\n"
	ownsDone    = "owns:\n- metadata.annotations.done\n" // last, so that a story can add to the list
	controller  = "type: controller\n" + deployments + ownsDone
	filter      = "type: filter\n" + deployments + ownsDone
	webhook     = "type: webhook\nwebhook: {path: /mutate}\n" + deployments + ownsDone
	validator   = "type: webhook\nwebhook: {path: /validate, validating: true}\n" + deployments
	operator    = "type: operator\nresource: {apiVersion: example.com/v1, kind: Widget, spec: {template: '${pod}'}}\nchildren: [{kind: Deployment}]\n"
	deployer    = "type: deployer\n" + deployments

	optIn  = "optIn: {metadata: {labels: {tool: enabled}}}"
	optOut = "optOut: {metadata: {labels: {tool: disabled}}}"
)

// Some checks, and where their values lie in a Deployment.
const (
	plain       = "preserve.plain"
	sleep       = "preserve.prestop-sleep"
	sidecar     = "preserve.native-sidecar"
	appArmor    = "preserve.apparmor-profile"
	tolerations = "preserve.tolerations"
	paused      = "preserve.paused"
	stopSignal  = "preserve.stop-signal" // needs a gate on 1.34

	pod          = "spec.template.spec"
	app          = pod + ".containers[name=app]"
	image        = app + ".image"
	greeting     = app + ".env[name=GREETING]"
	sleepPath    = app + ".lifecycle.preStop.sleep"
	sidecarPath  = pod + ".initContainers[name=native-sidecar].restartPolicy"
	appArmorPath = pod + ".securityContext.appArmorProfile"

	namespace = "kubeskew-test"
)

// A story writes a recording, with the events that a driver and a server would give, in their order.
type story struct {
	t         testing.TB
	job       *plan.Job
	recording record.Recording
	// family is that of the next fixture, and the one that is asked about.
	family plan.Family
	// faulty says whether the story is told with its fault, or as its correct twin.
	faulty bool

	serial, version int
	clock           time.Time
}

// newStory plays on 1.34 with all gates, and its tool was built with k8s.io/api v0.22.
func newStory(t testing.TB) *story {
	s := &story{t: t, job: &plan.Job{}, clock: time.Unix(0, 0).UTC()}
	s.job.Version.Minor, s.job.Gates, s.job.Library, s.job.Timeout = 34, plan.AllGates, "v0.22.0", time.Minute
	s.recording.Header = record.Header{Format: record.Format, Name: "main", Namespace: namespace}
	return s
}

// about gives the story a profile, from its lines.
func (s *story) about(lines ...string) *story {
	file := filepath.Join(s.t.TempDir(), "profile.yaml")
	text := "apiVersion: kubeskew/v1\nname: tool\ncommand: [tool, '${port}']\n" + strings.Join(lines, "\n")
	s.must(os.WriteFile(file, []byte(text), 0o600))
	loaded, err := profile.Load(file, nil)
	s.must(err)
	s.job.Profile = loaded
	s.family = s.job.Families()[0]
	return s
}

// start starts a tool with this profile.
func (s *story) start(lines ...string) *story { return s.about(lines...).tool(record.Started, "") }

// begin is start, and a control on which the tool does its job.
func (s *story) begin(lines ...string) *story {
	s.start(lines...).control().handle()
	return s
}

func (s *story) must(err error) {
	s.t.Helper()
	NewWithT(s.t).Expect(err).NotTo(HaveOccurred())
}

// either picks the first in the faulty story, and the second in its twin.
func either[T any](s *story, faulty, correct T) T {
	if s.faulty {
		return faulty
	}
	return correct
}

// fault is a change that only the faulty story has.
func (s *story) fault(c change) change { return either(s, c, unchanged) }

func unchanged(map[string]any) {}

func (s *story) add(event record.Event) { s.recording.Events = append(s.recording.Events, event) }

func (s *story) position() int { return len(s.recording.Events) }

func (s *story) tool(state record.ToolState, log string) *story {
	s.add(record.Event{Tool: &record.Tool{State: state, Cause: "the tool is " + string(state), Log: log}})
	return s
}

// request records one of the tool's, a second after the last.
func (s *story) request(request record.Request) {
	s.clock = s.clock.Add(time.Second)
	request.Time, request.Began = s.clock, s.position()
	s.add(record.Event{Request: &request})
}

func (s *story) lists(resource schema.GroupVersionResource, code int) {
	s.request(record.Request{Method: "GET", URL: "/" + resource.Resource, Verb: "list", Resource: resource, Code: code})
}

func (s *story) evidence() *judge.Evidence { return judge.Read(s.job, &s.recording) }

func (s *story) check(id string) *fixtures.Check {
	checks := append(s.job.AllChecks(), fixtures.Plain(), fixtures.PlainStatus())
	for _, own := range s.job.Own {
		checks = append(checks, own.StatusCheck)
	}
	for _, check := range checks {
		if check != nil && check.ID == id {
			return check
		}
	}
	s.t.Fatalf("there is no check %s", id)
	return nil
}

// ask takes the ID of a check whose fields the tool should keep, or another topic.
func (s *story) ask(what any) judge.Finding { return s.evidence().Judge(s.question(what)) }

func (s *story) question(what any) judge.Question {
	question := judge.Question{Topic: judge.Keeps, Family: s.family, Check: fixtures.Plain()}
	if id, isCheck := what.(string); isCheck {
		question.Check = s.check(id)
	} else if question.Topic = what.(judge.Topic); !question.Topic.IsAboutFixtures() {
		question.Family = plan.Family{}
	}
	return question
}

func (s *story) control() *object { return s.fixture(record.Fixture{}) }

func (s *story) pack(checks ...string) *object { return s.fixture(record.Fixture{}, checks...) }

func (s *story) piece(of *object, checks ...string) *object {
	return s.fixture(record.Fixture{SplitFrom: of.name}, checks...)
}

func (s *story) extra(situation result.Situation, checks ...string) *object {
	return s.fixture(record.Fixture{Situation: situation}, checks...)
}

// fixture enrols one and learns its baseline. A controller's is then in the cluster; other tools have yet to meet theirs.
func (s *story) fixture(like record.Fixture, checks ...string) *object {
	return s.enrol(like, checks...).baseline()
}

func (s *story) enrol(f record.Fixture, ids ...string) *object {
	var checks []*fixtures.Check
	for _, id := range ids {
		checks = append(checks, s.check(id))
	}
	s.serial++
	kind := s.job.Kind(s.family.Kind)
	f.Name, f.Family, f.Kind, f.Resource = fmt.Sprintf("%s-%05d", strings.ToLower(kind.Name), s.serial), s.family, kind.Name, kind.GVR
	if kind.Sampled {
		kind.Keys = map[string][]string{"spec.parents": {"name"}}
		f.Name, f.Resource, f.ListKeys = fmt.Sprintf("%s-%05d", record.SampleName, s.serial), kind.GVK.GroupVersion().WithResource("routes"), kind.Keys
	}
	f.Vars = map[string]string{"case": f.Name, "kind": kind.Name, "namespace": namespace, "attempt": "0"}
	built, scenario := s.job.Fixture(kind, f.Name, namespace, checks), s.job.Scenario(s.family)
	for _, part := range built.Parts {
		recorded := record.Part{Check: part.Check.ID, Fields: part.Fields}
		if part.Check.IsControl() {
			recorded.Check = plain
		}
		for _, value := range part.Values {
			recorded.Values = append(recorded.Values, value.Path)
		}
		f.Parts = append(f.Parts, recorded)
	}
	marks := scenario.OptIn
	if f.Family.OptedOut || f.Situation == result.Bystander {
		marks = scenario.OptOut
	}
	if s.recording.Planted {
		fixtures.FillLists(kind, built.Object.Object)
	}
	f.Manifest = record.ToJSON(profile.Merge(built.Object.Object, marks))

	switch tool := s.job.Profile; {
	case f.Situation == result.Bystander:
	case tool.Type == profile.Filter:
		f.Filtered = true
	case tool.Type == profile.Webhook && f.Reach == 0 && f.Situation == "":
		f.Reach, f.Validated = record.Called, tool.Webhook.Validating
	case tool.Type == profile.Deployer:
		f.Deployed = true
	case tool.Type == profile.Operator:
		f.Kind, f.Places = "Widget", plan.Places(scenario.Resource, kind, built.Object.Object)
		f.Resource = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	}
	s.add(record.Event{Fixture: &f})
	return &object{s: s, fixture: &f, name: f.Name, resource: f.Resource, content: f.Manifest}
}

// other is an object that is no fixture. It is not in the cluster yet.
func (s *story) other(kindName, name string, checks ...string) *object {
	kind, _ := fixtures.KindNamed(kindName)
	var all []*fixtures.Check
	for _, id := range checks {
		all = append(all, s.check(id))
	}
	return &object{s: s, name: name, resource: kind.GVR, content: record.ToJSON(fixtures.Build(kind, name, namespace, all).Object.Object)}
}

// A change is made to an object in place.
type change func(object map[string]any)

var (
	done = set("metadata.annotations.done", "yes")
	// What a typed round trip does to a field that the library lacks.
	dropSleep    = drop(pod + ".containers[*].lifecycle.preStop.sleep")
	dropSidecar  = drop(sidecarPath)
	dropAppArmor = drop(appArmorPath)
	finalizer    = set("metadata.finalizers", []any{"example.com/tool"})
	noFinalizer  = drop("metadata.finalizers")
)

func set(path string, value any) change {
	return func(object map[string]any) { fieldpath.Set(object, fieldpath.MustParse(path), value) }
}

func drop(path string) change {
	return func(object map[string]any) { fieldpath.Remove(object, fieldpath.MustParse(path)) }
}

// addVariable appends one to the first container.
func addVariable(item string) change {
	const path = app + ".env"
	return func(object map[string]any) {
		items, _ := fieldpath.Get(object, fieldpath.MustParse(path)).([]any)
		set(path, append(items, fromYAML(item)))(object)
	}
}

func changed(text record.JSON, changes ...change) record.JSON {
	object := text.Object()
	for _, c := range changes {
		c(object)
	}
	return record.ToJSON(object)
}

func fromYAML(text string) (value any) {
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}
