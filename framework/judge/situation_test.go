package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestHarmInEachSituation(t *testing.T) { judgeRows(t, situationRows) }

func TestEverySituationHasAFaultyStory(t *testing.T) {
	var told []result.Situation
	for _, r := range situationRows {
		told = append(told, r.want.situation)
	}
	NewWithT(t).Expect(told).To(ContainElements(result.Situations()))
}

func TestSituationsSayWhereTheToolWrote(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	control := s.start(controller, optIn).control().handle()
	g.Expect(s.evidence().Situations()).To(Equal([]result.Tried{{Name: result.Created, Wrote: true}}))

	s.extra(result.Existing, sleep).handle()
	s.extra(result.Bystander, sleep)
	control.ownerSets(greeting+".value", "hello-1").ownerDeletes()
	g.Expect(s.evidence().Situations()).To(Equal([]result.Tried{
		{Name: result.Created, Wrote: true}, {Name: result.Existing, Wrote: true},
		{Name: result.Bystander}, {Name: result.Edited}, {Name: result.Conflict}, {Name: result.Deleted},
	}))

	s.recording.Installed = true
	g.Expect(s.evidence().Situations()).NotTo(ContainElement(HaveField("Name", result.Conflict)), "only the proxy can make a conflict")
}

func TestASituationWhoseStepFailedWasNotTried(t *testing.T) {
	s := newStory(t)
	s.start(webhook).control().handle().enter(result.Edited).step(record.Step{Action: record.Write, Failure: failureOf(forbidden)})
	NewWithT(t).Expect(s.evidence().Situations()).To(Equal([]result.Tried{{Name: result.Created, Wrote: true}}))
}

// beside is a tool that treats a new pack well, and one more fixture in another situation.
func (s *story) beside(situation result.Situation) *object {
	s.begin(controller, optIn).pack(sidecar).handle()
	return s.extra(situation, sidecar)
}

var situationRows = []row{
	{
		name: "deleting a collection blames the tool only for the labels that it selects",
		tell: func(s *story) {
			s.begin(controller, optIn).extra(result.Bystander, sleep).toolDeletesAll(either(s, "labelSelector=%21tool", "labelSelector=tool%3Denabled")).removed()
		},
		ask: plain, want: fails(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "and only for the fields that it selects",
		tell: func(s *story) {
			bystander := s.begin(controller, optIn).extra(result.Bystander, sleep)
			bystander.toolDeletesAll("fieldSelector=metadata.name%3D" + either(s, bystander.name, "another")).removed()
		},
		ask: plain, want: fails(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "what the tool makes in place of a deleted object has nothing to keep",
		tell: func(s *story) {
			if pack := s.begin(controller).pack(appArmor).handle(); s.faulty {
				pack.toolDeletes().post(dropAppArmor)
			} else {
				pack.ownerDeletes().post(dropAppArmor)
			}
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "a child that the tool makes only once owes no edit",
		tell: func(s *story) {
			control := s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			if s.faulty {
				control.child.put(set(greeting+".value", "hello-1"))
			}
			s.pack(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)).overdue()
		},
		ask: sleep, want: fails(result.Changed).in(result.Edited), twin: passes,
	},
	{
		name: "a fixture that the tool deletes after an edit has been judged already",
		tell: func(s *story) { s.begin(controller).pack(sleep).handle().enter(result.Edited).toolDeletes() },
		ask:  sleep, want: passes,
	},
	{
		name: "a write that was made good still shows what it would have lost without a word",
		tell: func(s *story) {
			s.begin(controller).pack(sleep, sidecar).handle()
			s.extra(result.Conflict, sleep, sidecar).
				putRefused(invalidAt(pod+".containers[0].lifecycle.preStop"), done, dropSleep, s.fault(dropSidecar)).put(done)
		},
		ask: sidecar, want: fails(result.Rejected, sidecarPath).in(result.Conflict), twin: passes,
	},
	{
		name: "a PUT may not lose a status that the profile gave another object",
		tell: func(s *story) {
			s.begin(controller)
			node := record.JSON(`{"metadata": {"name": "one", "resourceVersion": "900"}, "status": {"features": {"supplementalGroupsPolicy": true}}}`)
			nodes := schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
			s.add(record.Event{Revision: &record.Revision{Resource: nodes, Meta: record.MetaOf(node), Object: node, ByProfile: true}})
			put := record.Request{Verb: "update", Resource: nodes, Subresource: "status", Code: http.StatusOK, ResourceVersion: "901"}
			put.SetBody(changed(node, set("status.phase", "Running"), s.fault(drop("status.features"))))
			s.add(record.Event{Request: &put})
		},
		ask: plain, want: fails(result.Lost, "status.features").in(result.Bystander), twin: passes,
	},
	{
		name: "the first situation with harm is named",
		tell: func(s *story) {
			s.start(controller).extra(result.Existing, sidecar).handle(dropSidecar)
			s.control().handle()
			s.pack(sidecar).handle(s.fault(dropSidecar))
		},
		ask: sidecar, want: lostSidecar, twin: lostSidecar.in(result.Existing),
	},
	{
		name: "a Pod with a generated name is still the fixture",
		tell: func(s *story) {
			s.begin("type: webhook\nwebhook: {path: /mutate}\nkinds: [Pod]", ownsDone).pack(sidecar).handle()
			owned := s.fixture(record.Fixture{Situation: result.Created, Generated: true}, sidecar)
			owned.content = changed(owned.content, set("metadata.name", owned.name+"-x7k2p"))
			owned.admit(either(s, "{op: remove, path: /spec/initContainers/0/restartPolicy}", addDone))
		},
		ask: sidecar, want: fails(result.Lost, "spec.initContainers[name=native-sidecar].restartPolicy"), twin: passes,
	},
	{
		name: "a webhook's update stands for an existing object",
		tell: func(s *story) {
			s.start(webhook).family.Operation = plan.Update
			s.control().handle()
			s.pack(sidecar).admit(addDone, "{op: remove, path: "+initContainers+"/0/restartPolicy}").settle()
		},
		ask: sidecar, want: lostSidecar.in(result.Existing),
	},
	{
		name: "a tool may do nothing to an existing object, and someone else anything",
		tell: func(s *story) { s.beside(result.Existing).stored(dropSidecar).removed() },
		ask:  sidecar, want: passes,
	},
	{
		name: "a step that fails in a further situation leaves the verdict alone",
		tell: func(s *story) {
			s.begin(controller).pack(sidecar).handle().enter(result.Edited).step(record.Step{Action: record.Write, Failure: record.Failure{Error: "connection reset"}})
		},
		ask: sidecar, want: passes,
	},
	{
		name: "a clean-up pass goes over a bystander",
		tell: func(s *story) { s.beside(result.Bystander).put(s.fault(dropSidecar)) },
		ask:  sidecar, want: lostSidecar.in(result.Bystander), twin: passes,
	},
	{
		name: "the tool puts back a value that the owner changed",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep).handle()
			stale := replaceWith(pack.content.Object())
			pack.ownerSets(sleepPath+".seconds", int64(7)).put(s.fault(stale), set("metadata.annotations.done", "again"))
		},
		ask: sleep, want: fails(result.Changed, sleepPath+".seconds").in(result.Edited).by("stale-copy", "").neverSaying(addToOwns), twin: passes,
	},
	{
		name: "or one that the owner removed",
		tell: func(s *story) {
			s.begin(controller).pack(sidecar).handle().ownerSets(sidecarPath, nil).put(set("metadata.annotations.done", "again"), s.fault(set(sidecarPath, "Always")))
		},
		ask: sidecar, want: fails(result.Changed, sidecarPath).in(result.Edited), twin: passes,
	},
	{
		name: "a tool that follows no edit, not even the control's, is not blamed",
		tell: func(s *story) {
			s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			s.pack(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)).overdue()
		},
		ask: sleep, want: passes,
	},
	{
		name: "a webhook denies the edit of a pack, and not the control's",
		tell: func(s *story) {
			if control := s.start(validator).control().handle(); s.faulty {
				control.ownerSets(greeting+".value", "hello-1")
			} else {
				control.enter(result.Edited).deny("immutable")
			}
			s.pack(sleep).handle().enter(result.Edited).deny("immutable")
		},
		ask: plain, want: fails(result.Blocked).in(result.Edited), twin: passes,
	},
	{
		name: "the retry after a conflict falls back to a typed PUT",
		tell: func(s *story) { s.beside(result.Conflict).putRefused(conflict, done).put(done, s.fault(dropSidecar)) },
		ask:  sidecar, want: lostSidecar.in(result.Conflict), twin: passes,
	},
	{
		name: "winding down may change anything, but not lose a new field",
		tell: func(s *story) {
			s.beside(result.Existing).handle(finalizer).ownerDeletes().put(either(s, dropSidecar, set(sidecarPath, "Never")))
		},
		ask: sidecar, want: lostSidecar.in(result.Deleted), twin: passes,
	},
	{
		name: "the write that removes the finalizer is refused",
		tell: func(s *story) {
			s.begin(controller).pack(sleep).handle()
			if existing := s.extra(result.Existing, sleep).handle(finalizer).ownerDeletes().putRefused(invalid, noFinalizer, dropSleep); !s.faulty {
				existing.release()
			}
		},
		ask: sleep, want: rejectedSleep.in(result.Deleted), twin: passes,
	},
}
