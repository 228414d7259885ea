package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhatCountsAsProof(t *testing.T) { judgeRows(t, proofRows) }

func TestSilenceOnABatchIsTheToolsDoing(t *testing.T) {
	s := newStory(t)
	s.begin(controller).batch(sleep)
	NewWithT(t).Expect(s.ask(sleep).Result).
		To(And(HaveField("Whose", result.ByTool), HaveField("NextStep", ContainSubstring("unsupported"))))
}

var neverActed = unsure(result.NeverActed)

func skippedForSleep(s *story) {
	batch := s.begin(controller).batch(sleep, sidecar)
	s.piece(batch, sleep)
	s.piece(batch, sidecar).handle()
}

var proofRows = []row{
	{
		name: "the stored object decides, not a request that lacks the field",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sidecar)
			batch.accept(batch.update(done, dropSidecar), set(sidecarPath, "Always")).settle()
		},
		ask: sidecar, want: passes,
	},
	{
		name: "a default in place of a value that the write lacked is a loss",
		tell: func(s *story) {
			batch := s.begin(controller).batch("preserve.revision-history")
			batch.accept(batch.update(done, drop("spec.revisionHistoryLimit")), set("spec.revisionHistoryLimit", 10)).settle()
		},
		ask: "preserve.revision-history", want: fails(result.Lost, "spec.revisionHistoryLimit"),
	},
	{
		name: "someone else's change under owns is no proof",
		tell: func(s *story) { s.start(controller).control().stored(done).settle() },
		ask:  plain, want: neverActed,
	},
	{
		name: "nor is a write that then changes nothing",
		tell: func(s *story) { s.start(controller).control().stored(done).put(done).settle() },
		ask:  plain, want: neverActed,
	},
	{
		name: "nor a change that the profile's step made",
		tell: func(s *story) {
			s.start(controller).control().profilePatches("metadata: {annotations: {done: x}}").
				put(set("metadata.labels.x", "y")).settle()
		},
		ask: plain, want: neverActed,
	},
	{
		name: "a change through a subresource is proof, if it is owned",
		tell: func(s *story) {
			control := s.start(controller, either(s, "", "- status.replicas")).control()
			control.accept(onStatus(control.update(set("status.replicas", 1)))).settle()
		},
		ask: plain, want: neverActed, twin: passes,
	},
	{
		name: "actedWhen must come to hold",
		tell: func(s *story) {
			s.start(controller, "actedWhen: [{path: metadata.labels.state, equals: ready}]").control().
				handle(set("metadata.labels.state", either(s, "busy", "ready")))
		},
		ask: plain, want: neverActed.saying("actedWhen"), twin: passes,
	},
	{
		name: "a call is proof only of a validating webhook",
		tell: func(s *story) { s.start(either(s, webhook, validator)).control().admit().settle() },
		ask:  plain, want: neverActed, twin: passes,
	},
	{
		name: "or for an object that did not opt in",
		tell: func(s *story) {
			s.start(webhook, optIn).family.OptedOut = !s.faulty
			s.control().admit().settle()
		},
		ask: plain, want: neverActed, twin: passes,
	},
	{
		name: "a webhook that was not called proves nothing",
		tell: func(s *story) { s.start(validator).control().createResource().settle() },
		ask:  plain, want: neverActed.saying("never seen to be called"),
	},
	{
		name: "a webhook's rules may leave the operation out",
		tell: func(s *story) { s.start(webhook).enrol(record.Fixture{Reach: record.NoRule}) },
		ask:  plain, want: inapplicable(result.NotSelected),
	},
	{
		name: "its selectors may leave out only what did not opt in",
		tell: func(s *story) {
			s.start(webhook, optIn).family.OptedOut = !s.faulty
			s.enrol(record.Fixture{Reach: record.Unselected})
		},
		ask: plain, want: neverActed.saying("optIn"), twin: inapplicable(result.NotSelected),
	},
	{
		name: "an operator must make each child",
		tell: func(s *story) {
			s.start("type: operator\nresource: {apiVersion: example.com/v1, kind: Widget, spec: {template: '${pod}'}}\nchildren: [{kind: Deployment}, {kind: Service}]").control().handle()
		},
		ask: plain, want: neverActed.saying("a child that the profile names: Service"),
	},
	{
		name: "an operator's update must show in the child",
		tell: func(s *story) {
			s.start(operator).family.Operation = plan.Update
			if control := s.control().handle().ownerEdits(image, "pause:"+fixtures.UpdateMark); !s.faulty {
				control.child.put(set(image, "pause:"+fixtures.UpdateMark))
			}
		},
		ask: plain, want: neverActed, twin: passes,
	},
	{
		name: "a write belongs to the fixture that it names, whenever it comes",
		tell: func(s *story) {
			earlier := s.begin(controller).batch(sidecar).handle()
			later := s.batch(appArmor)
			earlier.put(dropSidecar)
			later.handle(s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "a namesake in another namespace is not the fixture",
		tell: func(s *story) {
			control := s.start(controller).control()
			request := control.update(done)
			request.Namespace, request.ResourceVersion = "elsewhere", "2"
			s.request(request)
			control.stored(done).settle()
		},
		ask: plain, want: neverActed,
	},
	{
		name: "a child is found by its name",
		tell: func(s *story) {
			s.start(controller, `children: [{kind: Deployment, name: "${case}-primary"}]`)
			for _, o := range []*object{s.control(), s.batch(sidecar)} {
				o.makeChild(o.name+"-primary", drop("metadata.ownerReferences"), s.fault(dropSidecar))
				o.settle()
			}
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath), twin: passes,
	},
	{
		name: "a copy that the profile does not list is judged",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sidecar).handle()
			batch.makeChild(batch.name+"-canary", s.fault(dropSidecar))
		},
		ask:  sidecar,
		want: fails(result.Lost, sidecarPath).by("copy-to-child", "").saying("-canary", "does not list"),
		twin: passes,
	},
	{
		name: "an unlisted object may lose an old field, or a new one with its parent",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle()
			s.other("Deployment", "theirs", sidecar).stored().put(drop(pod+".nodeSelector"), drop(pod+".initContainers"))
		},
		ask: sidecar, want: passes,
	},
	{
		name: "or a new field that the tool itself wrote",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle()
			if other := s.other("Deployment", "theirs", sidecar); s.faulty {
				other.stored().put(dropSidecar)
			} else {
				other.post().put(dropSidecar)
			}
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath).in(result.Bystander), twin: passes,
	},
	{
		name: "a refused write to an unlisted object counts",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).handle()
			if other := s.other("Deployment", "theirs", sleep).stored().putRejected(invalid, done, dropSleep); !s.faulty {
				other.put(done)
			}
		},
		ask: sleep, want: fails(result.Rejected, sleepPath).in(result.Bystander), twin: passes,
	},
	{
		name: "a loss counts though the next revision mends it",
		tell: func(s *story) { s.begin(controller).batch(sidecar).handle(dropSidecar).put(set(sidecarPath, "Always")) },
		ask:  sidecar, want: fails(result.Lost, sidecarPath),
	},
	{
		name: "so does one in a child's first revision",
		tell: func(s *story) {
			s.begin(operator).batch(sidecar).handle(dropSidecar).child.put(set(sidecarPath, "Always"))
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath),
	},
	{
		name: "and one as the tool shuts down",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sidecar).handle()
			s.tool(record.Stopped, "")
			batch.put(dropSidecar)
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath),
	},
	{
		name: "a fixture whose manifest is not on record cannot be judged",
		tell: func(s *story) { s.future().handle().fixture.Manifest = nil },
		ask:  judge.FuturePodSpec, want: unsure(result.Harness),
	},
	{
		name: "a fixture that never settled is no pass",
		tell: func(s *story) { s.begin(controller).batch(sidecar).put(done) },
		ask:  sidecar, want: neverActed.saying("settled"),
	},
	{name: "splitting a skipped batch names the field", tell: skippedForSleep, ask: sleep, want: neverActed},
	{name: "and lets the rest be judged", tell: skippedForSleep, ask: sidecar, want: passes},
	{
		name: "a fixture that someone else deletes is disturbed",
		tell: func(s *story) { s.begin(controller).batch(sleep).handle().removed() },
		ask:  sleep, want: unsure(result.Disturbed),
	},
	{
		name: "a write of the tool's that fell into a gap may have done harm",
		tell: func(s *story) {
			request := s.begin(controller).batch(sleep).handle().update()
			if request.ResourceVersion = "99"; s.faulty {
				s.request(request)
			}
			s.add(record.Event{Gap: true})
		},
		ask: sleep, want: unsure(result.Harness), twin: passes,
	},
	{
		name: "the server refuses the fixture itself",
		tell: func(s *story) {
			status := &metav1.Status{Code: http.StatusForbidden, Message: `violates PodSecurity "restricted:latest"`}
			s.begin(controller).enrol(record.Fixture{}, sleep).
				step(record.Step{Action: record.Baseline, Failure: failureOf(status)})
		},
		ask: sleep, want: unsure(result.NotStored).saying("no fault of the tool", "pod-security.kubernetes.io/enforce"),
	},
	{
		name: "or a user's own, for a field that it lacks",
		tell: func(s *story) {
			s.job.Version.Minor = 27
			s.withOwn([]string{sleep}).begin(controller).enrol(record.Fixture{}, own).
				step(record.Step{Action: record.Baseline, Failure: failureOf(invalid)})
		},
		ask: own, want: inapplicable(result.ServerLacksField),
	},
	{
		name: "what the profile's step changes is nobody's fault",
		tell: func(s *story) {
			s.start(controller).control().
				profilePatches("metadata: {labels: {app: null}}\nspec: {template: {metadata: {labels: {app: x}}}}").handle()
		},
		ask: plain, want: passes,
	},
	{
		name: "but a field that it removes is not tested",
		tell: func(s *story) {
			s.begin(controller).batch(appArmor).profilePatches("spec: {template: {spec: {securityContext: null}}}").handle()
		},
		ask: appArmor, want: inapplicable(result.Owned),
	},
	{
		name: "the profile's program may change and delete the fixture",
		tell: func(s *story) {
			control := s.start(controller).control().handle()
			control.step(record.Step{Action: record.Write, Opaque: true, Deleted: true},
				func() { control.stored(set(image, "other")).removed() })
		},
		ask: plain, want: passes,
	},
	{
		name: "a status that the profile wrote must stay",
		tell: func(s *story) {
			s.job.Version.Minor = 35 // the first that has the field without a gate
			control := s.start(controller).control().profilePatches("status: {replicas: 1, terminatingReplicas: 1}").handle()
			control.accept(onStatus(control.update(set("status.readyReplicas", 1), s.fault(drop("status.terminatingReplicas")))))
		},
		ask: plain, want: fails(result.Lost, "status.terminatingReplicas"), twin: passes,
	},
	{
		name: "a planted field in a list item is a question of its own",
		tell: func(s *story) { s.future().handle(planted, drop(either(s, greeting, pod)+"."+plant.Name)) },
		ask:  judge.FutureListItems, want: warns(result.Lost, greeting+"."+plant.Name), twin: passes,
	},
	{
		name: "a tool is blamed only for a planted field that it was shown",
		tell: func(s *story) {
			s.plantsFields = true
			s.begin(controller)
		},
		ask: judge.FuturePodSpec, want: inapplicable(result.NoProxy),
	},
	{
		name: "a patch keeps planted fields",
		tell: func(s *story) { s.future().patch(types.MergePatchType, "metadata: {annotations: {done: x}}").settle() },
		ask:  judge.FutureListItems, want: passes,
	},
}
