package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/judge"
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
	g.Expect(s.situations()).To(Equal([]result.Tried{{Name: result.Created, Wrote: true}}))

	s.optional(result.Existing, sleep).handle()
	s.optional(result.Bystander, sleep)
	control.ownerSets(greeting+".value", "hello-1").ownerDeletes()
	g.Expect(s.situations()).To(HaveLen(3), "a control has no new field to lose")

	s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)).ownerDeletes()
	g.Expect(s.situations()).To(Equal([]result.Tried{
		{Name: result.Created, Wrote: true}, {Name: result.Existing, Wrote: true},
		{Name: result.Bystander}, {Name: result.Edited}, {Name: result.Deleted},
	}))
}

func TestASituationIsTriedOnlyIfItCameAbout(t *testing.T) {
	for situation, stage := range map[result.Situation]func(*object){
		result.Conflict:     func(o *object) { o.putRejected(conflict, again) },
		result.CoManaged:    func(o *object) { o.managerAdds(o, set(groupsPath, []any{4242})) },
		result.Debugged:     func(o *object) { o.step(record.Step{Action: record.Stage, Version: o.stored(again).version()}) },
		result.OptInRemoved: func(o *object) { o.ownerEdits("metadata.labels.app", nil) },
	} {
		g, s := NewWithT(t), newStory(t)
		batch := s.begin(controller).batch(sleep).handle().enter(situation)
		g.Expect(s.situations()).NotTo(ContainElement(HaveField("Name", situation)))
		stage(batch)
		g.Expect(s.situations()).To(ContainElement(HaveField("Name", situation)))
	}
}

func TestASituationWhoseStepFailedWasNotTried(t *testing.T) {
	s := newStory(t)
	s.begin(webhook).batch(sleep).handle().enter(result.Edited).
		step(record.Step{Action: record.Write, Failure: failureOf(forbidden)})
	NewWithT(t).Expect(s.situations()).To(Equal([]result.Tried{{Name: result.Created, Wrote: true}}))
}

// beside is a tool that treats a new batch well, and one more fixture in another situation.
func (s *story) beside(situation result.Situation) *object {
	s.begin(controller, optIn).batch(sidecar).handle()
	return s.optional(situation, sidecar)
}

const groupsPath = pod + ".securityContext.supplementalGroups"

// coManagedChild is the child of a plain fixture, to which another manager has added an old field and a new one.
func (s *story) coManagedChild() *object {
	parent := s.optional(result.Created).handle().enter(result.CoManaged)
	parent.managerAdds(parent.child, set(groupsPath, []any{4242}), set(appArmorPath+".type", "RuntimeDefault"))
	return parent.child
}

var situationRows = []row{
	{
		name: "deleting a collection blames the tool only for the labels that it selects",
		tell: func(s *story) {
			s.begin(controller, optIn).optional(result.Bystander, sleep).
				toolDeletesAll(either(s, "labelSelector=%21tool", "labelSelector=tool%3Denabled")).removed()
		},
		ask: plain, want: fails(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "and only for the fields that it selects",
		tell: func(s *story) {
			bystander := s.begin(controller, optIn).optional(result.Bystander, sleep)
			bystander.toolDeletesAll("fieldSelector=metadata.name%3D" + either(s, bystander.name, "another")).removed()
		},
		ask: plain, want: fails(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "what the tool makes in place of an object that it deleted must be whole",
		tell: func(s *story) { s.begin(controller).batch(appArmor).handle().toolDeletes().post(s.fault(dropAppArmor)) },
		ask:  appArmor, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "so must what it brings back after the owner deleted it",
		tell: func(s *story) {
			s.begin(controller).batch(appArmor).handle().ownerDeletes().post(s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath).in(result.Deleted).by("copy-to-child", ""), twin: passes,
	},
	{
		name: "the tool takes over what it has handled with a typed PUT",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sidecar).handle().enter(result.Restarted)
			s.restart()
			batch.put(again, s.fault(dropSidecar))
		},
		ask: sidecar, want: lostSidecar.in(result.Restarted), twin: passes,
	},
	{
		name: "a typed PUT comes late, from a requeue",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle().enter(result.Idle).put(again, s.fault(dropSidecar))
		},
		ask: sidecar, want: lostSidecar.in(result.Idle), twin: passes,
	},
	{
		name: "the tool cleans up with a typed PUT when the opt-in goes",
		tell: func(s *story) {
			batch := s.begin(controller, optIn).batch(sidecar).handle().ownerRemovesOptIn()
			batch.put(drop("metadata.annotations"), s.fault(dropSidecar))
		},
		ask: sidecar, want: lostSidecar.in(result.OptInRemoved), twin: passes,
	},
	{
		name: "it may take its own values away then",
		tell: func(s *story) {
			s.start(controller, optIn).control().handle().ownerRemovesOptIn().
				put(drop("metadata.annotations"), s.fault(drop(app+".env")))
		},
		ask: plain, want: fails(result.Lost).in(result.OptInRemoved), twin: passes,
	},
	{
		name: "it may take the last annotation away, and so the whole map",
		tell: func(s *story) {
			control := s.start(controller, "optIn: {metadata: {annotations: {tool: enabled}}}").control().handle()
			control.enter(result.OptInRemoved).ownerEdits("metadata.annotations.tool", nil).
				put(drop("metadata.annotations"), s.fault(drop("metadata.labels")))
		},
		ask: plain, want: fails(result.Lost).in(result.OptInRemoved), twin: passes,
	},
	{
		name: "an operator keeps another manager's old field in a child, and loses the new one",
		tell: func(s *story) {
			s.begin(operator).batch(appArmor).handle()
			s.coManagedChild().put(again, s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath).in(result.CoManaged).by("typed-put", "patch"), twin: passes,
	},
	{
		name: "one that resets the old field too knows what it does",
		tell: func(s *story) {
			s.begin(operator).batch(appArmor).handle()
			s.coManagedChild().put(again, dropAppArmor, either(s, unchanged, drop(groupsPath)))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath).in(result.CoManaged), twin: passes,
	},
	{
		name: "the server rejects a child's update that lacks another manager's sleep hook",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).handle()
			parent := s.optional(result.Created).handle().enter(result.CoManaged)
			parent.managerAdds(parent.child, set(app+".lifecycle.postStart.httpGet.port", 9090), set(seconds, 1))
			if s.faulty {
				parent.child.putRejected(invalid, again, dropSleep)
			} else {
				parent.child.put(again, drop(app+".lifecycle"))
			}
		},
		ask: sleep, want: rejectedSleep.in(result.CoManaged), twin: passes,
	},
	{
		name: "a workload that the profile gave the tool loses another manager's new field",
		tell: func(s *story) {
			batch := s.begin(controller).batch(appArmor).handle()
			given := s.other("Deployment", batch.name+"-given").stored()
			batch.enter(result.CoManaged).
				managerAdds(given, set(groupsPath, []any{4242}), set(appArmorPath+".type", "RuntimeDefault"))
			given.put(again, s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath).in(result.CoManaged), twin: passes,
	},
	{
		name: "a webhook sends back a typed list of debug containers",
		tell: func(s *story) {
			s.start("type: webhook\nwebhook: {path: /mutate}\nkinds: [Pod]", ownsDone).control().handle()
			debugged := s.batch(appArmor).handle().enter(result.Debugged)
			debugged.debug("first")
			debugged.debug("second",
				either(s, []string{"{op: remove, path: /spec/ephemeralContainers/0/securityContext/appArmorProfile}"}, nil)...)
		},
		ask:  appArmor,
		want: fails(result.Lost, "spec.ephemeralContainers[name=first].securityContext.appArmorProfile").in(result.Debugged),
		twin: passes,
	},
	{
		name: "or strips the one that is being added",
		tell: func(s *story) {
			s.start("type: webhook\nwebhook: {path: /mutate}\nkinds: [Pod]", ownsDone).control().handle()
			operation := either(s, "{op: remove, path: /spec/ephemeralContainers/0/securityContext/appArmorProfile}", addDone)
			s.batch(appArmor).handle().enter(result.Debugged).debug("first", operation)
		},
		ask: appArmor, want: fails(result.Lost).in(result.Debugged).by("webhook-typed-diff", ""), twin: passes,
	},
	{
		name: "a webhook denies the removal of a gRPC probe, and accepts that of an httpGet probe",
		tell: func(s *story) {
			s.begin(validator)
			if reference := s.optional(result.Created).admit().enter(result.Edited); s.faulty {
				reference.ownerEdits(app+".livenessProbe", nil)
			} else {
				reference.deny("probes may not be removed")
			}
			s.batch(grpcProbes).handle().enter(result.Edited).deny("probes may not be removed")
		},
		ask: plain, want: fails(result.Blocked).in(result.Edited).under(judge.EditDenied), twin: passes,
	},
	{
		name: "a later control, which had no edit, does not hide a stale child",
		tell: func(s *story) {
			control := s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			control.child.put(set(greeting+".value", "hello-1"))
			batch := s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7))
			batch.child.put(again, either(s, unchanged, set(sleepPath+".seconds", int64(7))))
			s.control().handle()
			batch.overdue()
		},
		ask: sleep, want: fails(result.Changed).in(result.Edited), twin: passes,
	},
	{
		name: "nor does an older child, which never had the value that was then changed",
		tell: func(s *story) {
			control := s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			control.makeChild(control.name + "-2")
			batch := s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7))
			batch.makeChild(batch.name + "-2")
			batch.ownerSets(sleepPath+".seconds", int64(9))
			if !s.faulty {
				batch.makeChild(batch.name + "-3")
			}
			batch.overdue()
		},
		ask: sleep, want: fails(result.Changed).in(result.Edited), twin: passes,
	},
	{
		name: "a child that the tool makes only once owes no edit",
		tell: func(s *story) {
			control := s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			if s.faulty {
				control.child.put(set(greeting+".value", "hello-1"))
			}
			s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)).overdue()
		},
		ask: sleep, want: fails(result.Changed).in(result.Edited), twin: passes,
	},
	{
		name: "a fixture that the tool deletes after an edit has been judged already",
		tell: func(s *story) { s.begin(controller).batch(sleep).handle().enter(result.Edited).toolDeletes() },
		ask:  sleep, want: passes,
	},
	{
		name: "a write that was made good still shows what it would have lost without a word",
		tell: func(s *story) {
			s.begin(controller).batch(sleep, sidecar).handle()
			s.optional(result.Conflict, sleep, sidecar).
				putRejected(invalidAt(pod+".containers[0].lifecycle.preStop"), done, dropSleep, s.fault(dropSidecar)).put(done)
		},
		ask: sidecar, want: fails(result.Rejected, sidecarPath).in(result.Conflict), twin: passes,
	},
	{
		name: "a PUT may not lose a status that the profile gave another object",
		tell: func(s *story) {
			s.begin(controller)
			node := record.JSON(`{"metadata": {"name": "one", "resourceVersion": "900"}, "status": {"features": {"supplementalGroupsPolicy": true}}}`)
			nodes := schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
			s.add(record.Event{Revision: &record.Revision{Resource: nodes, Meta: record.MetaOf(node), Object: node,
				ByProfile: true}})
			put := record.Request{Verb: "update", Resource: nodes, Subresource: "status", Code: http.StatusOK,
				ResourceVersion: "901"}
			put.SetBody(changed(node, set("status.phase", "Running"), s.fault(drop("status.features"))))
			s.add(record.Event{Request: &put})
		},
		ask: plain, want: fails(result.Lost, "status.features").in(result.Bystander), twin: passes,
	},
	{
		name: "the first situation with harm is named",
		tell: func(s *story) {
			s.start(controller).optional(result.Existing, sidecar).handle(dropSidecar)
			s.control().handle()
			s.batch(sidecar).handle(s.fault(dropSidecar))
		},
		ask: sidecar, want: lostSidecar, twin: lostSidecar.in(result.Existing),
	},
	{
		name: "a Pod with a generated name is still the fixture",
		tell: func(s *story) {
			s.begin("type: webhook\nwebhook: {path: /mutate}\nkinds: [Pod]", ownsDone).batch(sidecar).handle()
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
			s.batch(sidecar).admit(addDone, "{op: remove, path: "+initContainers+"/0/restartPolicy}").settle()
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
			s.begin(controller).batch(sidecar).handle().enter(result.Edited).
				step(record.Step{Action: record.Write, Failure: record.Failure{Error: "connection reset"}})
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
			batch := s.begin(controller).batch(sleep).handle()
			stale := replaceWith(batch.content.Object())
			batch.ownerSets(sleepPath+".seconds", int64(7)).put(s.fault(stale), again)
		},
		ask:  sleep,
		want: fails(result.Changed, sleepPath+".seconds").in(result.Edited).by("stale-copy", "").neverSaying(addToOwns),
		twin: passes,
	},
	{
		name: "or one that the owner removed",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle().ownerSets(sidecarPath, nil).
				put(again, s.fault(set(sidecarPath, "Always")))
		},
		ask: sidecar, want: fails(result.Changed, sidecarPath).in(result.Edited), twin: passes,
	},
	{
		name: "a tool that follows no edit, not even the control's, is not blamed",
		tell: func(s *story) {
			s.start(operator).control().handle().ownerSets(greeting+".value", "hello-1")
			s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)).overdue()
		},
		ask: sleep, want: passes,
	},
	{
		name: "a webhook denies the edit of a batch, and not the control's",
		tell: func(s *story) {
			if control := s.start(validator).control().handle(); s.faulty {
				control.ownerSets(greeting+".value", "hello-1")
			} else {
				control.enter(result.Edited).deny("immutable")
			}
			s.batch(sleep).handle().enter(result.Edited).deny("immutable")
		},
		ask: plain, want: fails(result.Blocked).in(result.Edited), twin: passes,
	},
	{
		name: "the retry after a conflict falls back to a typed PUT",
		tell: func(s *story) { s.beside(result.Conflict).putRejected(conflict, done).put(done, s.fault(dropSidecar)) },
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
			s.begin(controller).batch(sleep).handle()
			if existing := s.optional(result.Existing, sleep).handle(finalizer).ownerDeletes().putRejected(invalid, noFinalizer, dropSleep); !s.faulty {
				existing.release()
			}
		},
		ask: sleep, want: rejectedSleep.in(result.Deleted), twin: passes,
	},
}
