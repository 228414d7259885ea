package judge_test

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhyThereIsNoProof(t *testing.T) { judgeRows(t, gapRows) }

func (s *story) watches(resource schema.GroupVersionResource, code int) {
	s.request(record.Request{Method: "GET", URL: "/" + resource.Resource, Verb: "watch", Resource: resource, Code: code})
}

var gapRows = []row{
	{
		name: "the server gives up on a webhook before the relay has recorded the call",
		tell: func(s *story) {
			batch := s.begin(webhook).batch(sleep)
			if !s.faulty {
				batch.handle()
				return
			}
			message := `Internal error occurred: failed calling webhook "tool.example.com": context deadline exceeded`
			batch.step(record.Step{Action: record.Write, Failure: failureOf(&metav1.Status{Code: http.StatusInternalServerError, Message: message})})
		},
		ask: sleep, want: unsure(result.NeverActed).under("webhook-unreachable"), twin: passes,
	},
	{
		name: "nothing is planted in a WebSocket",
		tell: func(s *story) {
			control := s.future()
			s.watches(control.resource, either(s, http.StatusOK, http.StatusSwitchingProtocols))
			control.handle()
		},
		ask: judge.FuturePodSpec, want: warns(result.Lost), twin: inapplicable(result.NoProxy),
	},
	{
		name: "a list that leaves this very object out has shown nothing",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.start(controller).control()
			url := "/deployments?labelSelector=app%3D" + either(s, control.name, "another")
			s.request(record.Request{Method: "GET", URL: url, Verb: "list", Resource: control.resource, Code: http.StatusOK})
			control.handle()
		},
		ask: judge.FuturePodSpec, want: warns(result.Lost), twin: inapplicable(result.NoProxy),
	},
	{
		name: "an apply on a custom resource can be judged",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.routes("example.com/v1").control()
			s.lists(control.resource, http.StatusOK)
			// Only the list of parents has keys.
			spec := either(s, "{rules: [{weight: 1, timeouts: {request: 10s}}]}", "{parents: [{name: a, port: 1}]}")
			control.patch(types.ApplyPatchType, "{metadata: {annotations: {done: x}}, spec: "+spec+"}").settle()
		},
		ask: judge.FutureListItems, want: warns(result.Lost), twin: passes,
	},
	{
		name: "a write that cannot be replayed may have lost a planted field",
		tell: func(s *story) {
			s.future().handle(planted)
			if s.faulty {
				s.lastRequest().Body = nil
			}
		},
		ask: judge.FuturePodSpec, want: unsure(result.Harness).under("not-replayed"), twin: passes,
	},
	{
		name: "a kind without a list of objects has no item to plant in",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.start("type: controller\nkinds: [PodDisruptionBudget]", ownsDone).control()
			s.lists(control.resource, http.StatusOK)
			control.handle(planted)
		},
		ask: judge.FutureListItems, want: inapplicable(result.ServerLacksField),
	},
	{
		name: "nor has a resource that takes no list",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.start(taking("nodeSelector")).control()
			control.content = changed(control.content, set(pod, fromYAML("{nodeSelector: {kubeskew.io/no-such-node: 'true'}}")))
			control.handle()
		},
		ask: judge.FutureListItems, want: inapplicable(result.NotTaken),
	},
	{
		name: "a deployer may delete and create where its update is rejected, as long as it exits with 0",
		tell: func(s *story) {
			batch := s.begin(deployer).batch(sleep).install()
			manifest := changed(batch.fixture.Manifest, set(seconds, 21))
			batch.runOn(manifest, nil, either(s, exits("cannot replace"), record.Failure{}), func() {
				if batch.putRejected(invalid, set(seconds, 21)); !s.faulty {
					batch.toolDeletes().post(set(seconds, 21))
				}
			}).settle()
		},
		ask: sleep, want: fails(result.Rejected), twin: passes,
	},
	{
		name: "a tool that runs once is not judged if it does not exit in time",
		tell: func(s *story) {
			batch := s.begin(deployer).batch(sleep)
			slow := record.Failure{Error: "signal: killed", TimedOut: true}
			batch.runOn(batch.fixture.Manifest, nil, slow, func() { batch.post() }).triggered()
		},
		ask: sleep, want: neverActed.under("tool-timed-out").doneBy(result.ByTool),
	},
	{
		name: "a batch on which a webhook times out is judged in its pieces",
		tell: func(s *story) {
			batch := s.begin(webhook).batch(sleep, sidecar).admissionFails(record.Admission{Error: "timed out"}, callFailed)
			if !s.faulty {
				s.piece(batch, sleep).admissionFails(record.Admission{Error: "timed out"}, callFailed)
				s.piece(batch, sidecar).handle()
			}
		},
		ask: sidecar, want: neverActed, twin: passes,
	},
	{
		name: "whether a webhook is called is the server's decision",
		tell: func(s *story) {
			s.start(webhook).enrol(record.Fixture{Reach: record.NoRule}).baseline().
				admit(addDone, either(s, "{op: remove, path: /metadata/labels}", addDone)).settle()
		},
		ask: plain, want: fails(result.Lost), twin: passes,
	},
	{
		name: "a webhook for new objects has no say in a status",
		tell: func(s *story) {
			s.start("type: webhook\nwebhook: {path: /mutate}\nkinds: [Pod]", ownsDone).family.Operation = plan.Update
			s.enrol(record.Fixture{Reach: record.NoRule})
		},
		ask: hostIPs, want: inapplicable(result.LeftAlone),
	},
	{
		name: "the tool has no webhook at all",
		tell: func(s *story) { s.start(webhook).enrol(record.Fixture{Reach: record.NoWebhook}) },
		ask:  plain, want: neverActed.under("no-webhook"),
	},
	{
		name: "the tool is never ready",
		tell: func(s *story) { s.about(controller).tool(record.NotStarted, "") },
		ask:  plain, want: neverActed.under("not-started"),
	},
	{
		name: "the tool exits as it starts",
		tell: func(s *story) { s.start(controller).tool(record.Crashed, "unknown flag") },
		ask:  plain, want: neverActed.under(judge.ExitedAtStart).saying("unknown flag"),
	},
	{
		name: "the tool exits before it gets to a fixture, or before that has settled",
		tell: func(s *story) {
			if batch := s.begin(controller).batch(sleep); !s.faulty {
				batch.put(done)
			}
			s.tool(record.Crashed, "")
		},
		ask:  sleep,
		want: neverActed.under("exited-before-acting").doneBy(result.ByTool),
		twin: neverActed.under("exited-before-settling").doneBy(result.ByTool),
	},
	{
		name: "a check whose turn never came says that the tool had stopped",
		tell: func(s *story) {
			s.begin(controller).apart().control().overdue()
			s.apart().control().handle()
		},
		ask: sleep, want: neverActed.under("stopped-earlier").doneBy(result.ByTool),
	},
	{
		name: "a step waits in vain",
		tell: func(s *story) { s.start(controller).control().mark(record.Waiting, "the Secret tls") },
		ask:  plain, want: neverActed.saying("the Secret tls"),
	},
	{
		name: "the fixture goes before the tool acts",
		tell: func(s *story) { s.begin(controller).batch(sleep).removed() },
		ask:  sleep, want: neverActed.under("deleted-before-acting"),
	},
	{
		name: "a tool that replaces the plain fixture only deletes this one",
		tell: func(s *story) {
			s.start(controller).control().toolDeletes().post(done).settle()
			if batch := s.batch(sleep).put(done).toolDeletes(); !s.faulty {
				batch.post().settle()
			}
		},
		ask: sleep, want: neverActed.under("not-recreated"), twin: passes,
	},
	{
		name: "an invalid object of the user's own is the profile's doing",
		tell: func(s *story) {
			s.withOwn(nil).begin(controller).enrol(record.Fixture{}, own).
				step(record.Step{Action: record.Baseline, Failure: failureOf(invalid)})
		},
		ask: own, want: unsure(result.NotStored).doneBy(result.ByProfile),
	},
	{
		name: "so is a step whose program fails",
		tell: func(s *story) {
			s.start(controller).control().step(record.Step{Action: record.Write, Opaque: true, Failure: exits("exit status 2")})
		},
		ask: plain, want: unsure(result.Harness).doneBy(result.ByProfile),
	},
}
