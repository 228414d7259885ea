package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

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

	podController     = "type: controller\nkinds: [Pod]\n" + ownsDone
	serviceController = "type: controller\nkinds: [Service]\n" + ownsDone
	ownsNothing       = "type: controller\n" + deployments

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
	grpcProbes  = "preserve.grpc-probes"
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

// A story writes recordings, with the events that a driver and a server would give, in their order.
type story struct {
	t   testing.TB
	job *plan.Job
	// recording is being written, and earlier are finished.
	recording record.Recording
	earlier   []*record.Recording
	// family is that of the next fixture, and the one that is asked about.
	family plan.Family
	// faulty says whether the story is told with its fault, or as its correct twin.
	faulty bool
	// plantsFields holds for the starts of the tool and the fixtures that follow.
	plantsFields bool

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
	s.add(record.Event{Tool: &record.Tool{
		State: state, Cause: "the tool is " + string(state), Log: log, Planted: s.plantsFields && state == record.Started,
	}})
	return s
}

func (s *story) restart() *story { return s.tool(record.Stopped, "").tool(record.Started, "") }

// apart starts the tool in an auxiliary recording, as the driver does to try some fixtures without the rest.
func (s *story) apart() *story {
	s.earlier = append(s.earlier, new(s.recording))
	s.recording.Events, s.recording.Auxiliary = nil, true
	s.recording.Name, s.recording.Number = fmt.Sprint("apart-", len(s.earlier)), len(s.earlier)
	return s.tool(record.Started, "")
}

// request records one of the tool's, a second after the last.
func (s *story) request(request record.Request) {
	s.clock = s.clock.Add(time.Second)
	request.Time, request.Began = s.clock, s.position()
	s.add(record.Event{Request: &request})
}

func (s *story) lastRequest() *record.Request {
	requests := s.timeline().Requests
	return requests[len(requests)-1]
}

func (s *story) lists(resource schema.GroupVersionResource, code int) {
	s.request(record.Request{Method: "GET", URL: "/" + resource.Resource, Verb: "list", Resource: resource, Code: code})
}

func (s *story) recordings() []*record.Recording {
	return append(slices.Clone(s.earlier), &s.recording)
}

func (s *story) timeline() *timeline.Timeline { return timeline.Of(s.job, &s.recording) }

func (s *story) situations() []result.Tried { return timeline.Situations(s.timeline()) }

// log is what the driver would know by now.
func (s *story) log() *timeline.Log {
	log := timeline.NewLog(s.job, s.recording.Header)
	for _, event := range s.recording.Events {
		log.Add(event)
	}
	return log
}

// A hearing is the judge and the explainer of some recordings.
type hearing struct {
	*judge.Judge
	*diagnosis.Explainer
}

func hear(job *plan.Job, recordings ...*record.Recording) hearing {
	j := judge.New(job, timeline.OfAll(job, recordings)...)
	return hearing{j, diagnosis.New(job, j)}
}

func (h hearing) ask(check string, family plan.Family) diagnosis.Explanation {
	if result.SuiteOf(check) == result.BehaviourSuite {
		family = judge.WholeTool
	}
	return h.Explain(h.Decide(check, family))
}

func (s *story) hearing() hearing { return hear(s.job, s.recordings()...) }

func (s *story) ask(check string) diagnosis.Explanation { return s.hearing().ask(check, s.family) }

func (s *story) notes() []string { return s.hearing().Notes() }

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

func (s *story) control() *object { return s.fixture(record.Fixture{}) }

// batch is a fixture with these checks, on which the tool must act.
func (s *story) batch(checks ...string) *object { return s.fixture(record.Fixture{}, checks...) }

// piece is a smaller batch, in which checks of another are tried again.
func (s *story) piece(of *object, checks ...string) *object {
	return s.fixture(record.Fixture{SplitFrom: of.name}, checks...)
}

// optional is a fixture for a situation in which the tool need not act.
func (s *story) optional(situation result.Situation, checks ...string) *object {
	return s.fixture(record.Fixture{Situation: situation}, checks...)
}

// fixture enrols one and learns its baseline. A controller's is then in the cluster; other tools have yet to meet theirs.
func (s *story) fixture(like record.Fixture, checks ...string) *object {
	return s.enrol(like, checks...).baseline()
}

func (s *story) checks(ids []string) (checks []*fixtures.Check) {
	for _, id := range ids {
		checks = append(checks, s.check(id))
	}
	return checks
}

// enrol only announces a fixture, with the values of some checks.
func (s *story) enrol(f record.Fixture, checks ...string) *object {
	s.serial++
	kind := s.job.Kind(s.family.Kind)
	f.Name = fmt.Sprintf("%s-%05d", strings.ToLower(kind.Name), s.serial)
	f.Family, f.Kind, f.Resource, f.Planted = s.family, kind.Name, kind.GVR, s.plantsFields
	if kind.Sampled {
		kind.Keys = map[string][]string{"spec.parents": {"name"}}
		f.Name = fmt.Sprintf("%s-%05d", record.SampleName, s.serial)
		f.Resource, f.ListKeys = kind.GVK.GroupVersion().WithResource("routes"), kind.Keys
	}
	f.Vars = map[string]string{"case": f.Name, "kind": kind.Name, "namespace": namespace, "attempt": "0"}

	built, scenario := s.job.Fixture(kind, f.Name, namespace, s.checks(checks)), s.job.Scenario(s.family)
	f.Parts = partsOf(built)
	if f.Planted {
		fixtures.FillLists(kind, built.Object.Object)
	}
	if len(checks) > 0 {
		for _, marker := range fixtures.Marker(kind) {
			fieldpath.Put(built.Object.Object, marker.Path, marker.Value)
			f.Scaffolding = append(f.Scaffolding, marker.Path)
		}
	}
	consent := scenario.OptIn
	if f.Family.OptedOut || f.Situation == result.Bystander {
		consent = scenario.OptOut
	}
	f.Manifest = record.ToJSON(profile.Merge(built.Object.Object, consent))

	switch tool := s.job.Profile; {
	case f.Situation == result.Bystander:
	case tool.Type == profile.Filter:
		f.Filtered = true
	case tool.Type == profile.Webhook && f.Reach == 0 && f.Situation == "":
		f.Reach, f.Validated = record.Called, tool.Webhook.Validating
	case tool.Type == profile.Deployer:
		f.Deployed = true
	case tool.Type == profile.Operator:
		f.Kind, f.Places = "Widget", plan.Distinct(plan.Places(scenario.Resource, kind, built.Object.Object))
		f.Resource = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	}
	s.add(record.Event{Fixture: &f})
	return &object{s: s, fixture: &f, namespace: namespace, name: f.Name, resource: f.Resource, content: f.Manifest}
}

func partsOf(built fixtures.Fixture) (parts []record.Part) {
	for _, part := range built.Parts {
		recorded := record.Part{Check: part.Check.ID, Fields: part.Fields}
		if part.Check.IsControl() {
			recorded.Check = plain
		}
		for _, value := range part.Values {
			recorded.Values = append(recorded.Values, value.Path)
		}
		parts = append(parts, recorded)
	}
	return parts
}

// other is an object that is no fixture. It is not in the cluster yet.
func (s *story) other(kindName, name string, checks ...string) *object {
	kind, _ := fixtures.KindNamed(kindName)
	built := fixtures.Build(kind, name, namespace, s.checks(checks))
	return &object{s: s, namespace: namespace, name: name, resource: kind.GVR, content: record.ToJSON(built.Object.Object)}
}

// A change is made to an object in place.
type change func(object map[string]any)

var (
	done  = set("metadata.annotations.done", "yes")
	again = set("metadata.annotations.done", "again")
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

func drop(text string) change {
	path := fieldpath.MustParse(text)
	if path.Last().Kind != fieldpath.FieldStep {
		panic("drop takes a field, and " + text + " is a list item")
	}
	return func(object map[string]any) { fieldpath.Remove(object, path) }
}

func appendTo(path string, item any) change {
	return func(object map[string]any) {
		items, _ := fieldpath.Get(object, fieldpath.MustParse(path)).([]any)
		set(path, append(items, item))(object)
	}
}

// addVariable appends one to the first container.
func addVariable(item string) change { return appendTo(app+".env", fromYAML(item)) }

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
