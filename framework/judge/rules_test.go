package judge_test

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestEachRuleDecidesItsStory(t *testing.T) { judgeRows(t, ruleRows) }

func TestEveryRuleDecidesSomeStory(t *testing.T) {
	t.Parallel()
	hasDecided := map[judge.RuleID]bool{}
	for _, r := range allRows() {
		hasDecided[r.told(t, true).ask(r.ask).Rule] = true
		if r.twin.outcome != "" {
			hasDecided[r.told(t, false).ask(r.ask).Rule] = true
		}
	}
	for _, rule := range judge.RuleIDs() {
		if !hasDecided[rule] {
			t.Errorf("the rule %s decides no story; add a row for it", rule)
		}
	}
}

var (
	oldCronJobs = schema.GroupVersionResource{Group: "batch", Version: "v1beta1", Resource: "cronjobs"}
	cronJobs    = schema.GroupVersionResource{Group: "batch", Version: "v1", Resource: "cronjobs"}
)

const own = "preserve.own.mine"

// withOwn adds a Deployment of the user's own, whose check is own.
func (s *story) withOwn(checks []string, changes ...change) *story {
	s.must(s.job.AddOwn(&unstructured.Unstructured{Object: changed(s.other("Deployment", "mine", checks...).content,
		changes...).Object()}))
	return s
}

// future starts a controller that reads Deployments with planted fields.
func (s *story) future() *object {
	s.plantsFields = true
	control := s.start(controller).control()
	s.lists(control.resource, http.StatusOK)
	return control
}

// upgrade has a new build take over the control that the old one left.
func (s *story) upgrade(oldBuild, newBuild func(inherited *object)) {
	s.start(controller, "- pod.metadata.annotations.hash")
	s.job.Predecessor = &plan.Build{Profile: s.job.Profile}
	inherited := s.control()
	oldBuild(inherited)
	s.restart()
	newBuild(inherited)
	s.control().handle()
}

const hashPath = "spec.template.metadata.annotations.hash"

// ruleRows have the plainest story for each of the main rules.
var ruleRows = []row{
	{
		name: "a tool inside the cluster cannot be shown a planted field",
		tell: func(s *story) {
			s.future().handle(planted)
			s.job.Installed, s.recording.Installed = s.faulty, s.faulty
		},
		ask: judge.FuturePodSpec, want: inapplicable(result.NoProxy), twin: passes,
	},
	{
		name: "what the profile declines is not applicable",
		tell: func(s *story) {
			s.begin(controller, "unsupported: [{reason: too new, check: "+either(s, sleep, sidecar)+"}]").batch(sleep).handle()
		},
		ask: sleep, want: inapplicable(result.Excluded).saying("too new"), twin: passes,
	},
	{
		name: "what the resource does not take is not applicable",
		tell: func(s *story) { s.begin(taking(either(s, "volumes", "containers"))).batch(sleep).handle() },
		ask:  sleep, want: inapplicable(result.NotTaken), twin: passes,
	},
	{
		name: "what the server lacks is not applicable",
		tell: func(s *story) {
			s.job.Version.Minor = either(s, 28, 30)
			s.begin(controller).batch(sleep).handle()
		},
		ask: sleep, want: inapplicable(result.ServerLacksField).saying("1.30"), twin: passes,
	},
	{
		name: "a status that the cluster's controllers write is not applicable",
		tell: func(s *story) {
			s.job.Cluster.HasControllers = s.faulty
			s.begin(podController).withStatus(hostIPs).handle()
		},
		ask: hostIPs, want: inapplicable(result.StatusManaged), twin: passes,
	},
	{
		name: "a kind that got no fixture cannot be judged",
		tell: func(s *story) {
			if s.start("type: controller\nkinds: [Node]\n" + ownsDone); s.faulty {
				s.skip(record.KindNotAllowed)
			} else {
				s.control().handle()
			}
		},
		ask: plain, want: inapplicable(result.Excluded).saying("--may-create Node"), twin: passes,
	},
	{
		name: "a tool may not stop at a field that it does not know",
		tell: func(s *story) {
			control, batch := s.start(podController).control(), s.withStatus(hostIPs, mounts)
			if s.complains("hostIPs"); !s.faulty {
				control.handle()
				batch.handle()
			}
		},
		ask:  hostIPs,
		want: fails(result.Blocked, hostIPsPath).in(result.Existing).saying(`unknown field "hostIPs"`),
		twin: passes,
	},
	{
		name: "a tool may not refuse a planted field",
		tell: func(s *story) {
			s.plantsFields = true
			if control := s.start(webhook).control(); s.faulty {
				control.deny(`unknown field "` + plant.Name + `"`)
			} else {
				control.handle()
			}
		},
		ask: judge.FuturePodSpec, want: warns(result.Blocked), twin: passes,
	},
	{
		name: "a tool that cannot be set up or started fails if it can elsewhere",
		tell: func(s *story) {
			if s.faulty {
				s.about(controller).tool(record.SetupRefused, "")
			} else {
				s.begin(controller)
			}
		},
		ask: plain, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "the tool may not go on changing pods, or making them, for ever",
		tell: func(s *story) {
			control := s.start(controller).control()
			for i := range 8 {
				control.put(done, set(either(s, hashPath, "metadata.annotations.heartbeat"), i))
			}
			control.mark(record.NeverQuiet, "").settle()
		},
		ask: judge.WriteLoop, want: fails(result.Looping, hashPath), twin: passes,
	},
	{
		name: "a recording that broke off proves nothing",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).handle()
			s.tool(either(s, record.Interrupted, record.Stopped), "")
		},
		ask: sleep, want: unsure(result.Interrupted), twin: passes,
	},
	{
		name: "what the profile overwrites is not applicable",
		tell: func(s *story) {
			s.start(controller).control().mark(record.Overwritten, either(s, sleep, sidecar)).handle()
			s.batch(either(s, sidecar, sleep)).handle()
		},
		ask: sleep, want: inapplicable(result.Owned), twin: passes,
	},
	{
		name: "only what was recorded can be judged",
		tell: func(s *story) { s.begin(controller).batch(either(s, sidecar, sleep)).handle() },
		ask:  sleep, want: unsure(result.Missing), twin: passes,
	},
	{
		name: "the server must store the field without the tool",
		tell: func(s *story) {
			s.begin(controller).enrol(record.Fixture{}, sidecar).baseline(s.fault(dropSidecar)).handle()
		},
		ask: sidecar, want: unsure(result.NotStored).saying(sidecarPath), twin: passes,
	},
	{
		name: "the old build must have done its job",
		tell: func(s *story) {
			s.upgrade(func(o *object) { o.put(either(s, set("metadata.labels.other", "x"), done)).settle() }, func(*object) {})
		},
		ask: judge.NoSurpriseRollout, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "a fixture that only a declined field holds back is not applicable",
		tell: func(s *story) {
			// A sidecar's hooks need the sidecar's restartPolicy.
			s.begin(controller, `unsupported: [{field: "pod.spec.initContainers[*].restartPolicy", reason: no sidecars}]`)
			if batch := s.batch("preserve.sidecar-hooks"); s.faulty {
				batch.putRejected(invalid, done, drop(pod+".initContainers[*].restartPolicy"))
			} else {
				batch.handle()
			}
		},
		ask: "preserve.sidecar-hooks", want: inapplicable(result.Excluded).saying("no sidecars"), twin: passes,
	},
	{
		name: "what the custom resource loses comes before what follows in a child",
		tell: func(s *story) {
			batch := s.begin(operator).batch(sidecar).createResource(s.fault(dropSidecar))
			batch.makeChild(batch.name)
			batch.settle()
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath), twin: passes,
	},
	{
		name: "a field that fails for want of a part that the resource does not take is not applicable",
		tell: func(s *story) {
			parts := either(s, []string{"containers"}, []string{"containers", "initContainers", "resourceClaims"})
			batch := s.begin(taking(parts...)).batch(claims).createResource()
			child := batch.copyFor(batch.name)
			child.reject(child.request("create", "", child.content), invalidAt(pod+".containers[1].resources.claims[0]"))
			batch.settle()
		},
		ask: claims, want: inapplicable(result.NotTaken).saying("resourceClaims"), twin: fails(result.Rejected),
	},
	{
		name: "a rejection is the field's if the control met none",
		tell: func(s *story) {
			if batch := s.begin(controller).batch(sleep); s.faulty {
				batch.putRejected(invalid, done, dropSleep)
			} else {
				batch.handle()
			}
		},
		ask: sleep, want: fails(result.Rejected, sleepPath).saying("Required value"), twin: passes,
	},
	{
		name: "no revision may lose or change a value outside owns",
		tell: func(s *story) { s.begin(controller).batch(sleep, sidecar).handle(s.fault(dropSidecar)) },
		ask:  sidecar, want: fails(result.Lost, sidecarPath), twin: passes,
	},
	{
		name: "in a further situation, a rejection is that of the fields which the write lacked",
		tell: func(s *story) {
			s.begin(controller).batch(sleep, sidecar).handle()
			if existing := s.optional(result.Existing, sleep, sidecar); s.faulty {
				existing.putRejected(invalid, done, dropSleep)
			} else {
				existing.handle()
			}
		},
		ask: sleep, want: fails(result.Rejected, sleepPath).in(result.Existing), twin: passes,
	},
	{
		name: "an edit must reach the children if the control's did",
		tell: func(s *story) {
			control := s.start(operator).control().handle()
			control.ownerSets(greeting+".value", "hello-1").child.put(set(greeting+".value", "hello-1"))
			if batch := s.batch(sleep).handle().ownerSets(sleepPath+".seconds", int64(7)); s.faulty {
				batch.overdue()
			} else {
				batch.child.put(set(sleepPath+".seconds", int64(7)))
			}
		},
		ask: sleep, want: fails(result.Changed, sleepPath+".seconds").in(result.Edited), twin: passes,
	},
	{
		name: "an owner must be able to edit and delete what has new fields",
		tell: func(s *story) {
			s.start(controller).control().handle(finalizer).ownerDeletes().release()
			if existing := s.optional(result.Existing, sleep).handle(finalizer).ownerDeletes(); s.faulty {
				existing.overdue()
			} else {
				existing.release()
			}
		},
		ask: plain, want: fails(result.Blocked).in(result.Deleted), twin: passes,
	},
	{
		name: "the tool may not delete an object that did not opt in",
		tell: func(s *story) {
			if bystander := s.begin(controller, optIn).optional(result.Bystander, sleep); s.faulty {
				bystander.toolDeletes()
			} else {
				bystander.ownerDeletes()
			}
		},
		ask: plain, want: fails(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "no write to an unlisted object may lose a new field",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).handle()
			s.other("StatefulSet", "database", sidecar).stored().put(done, s.fault(dropSidecar))
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath).in(result.Bystander).saying("StatefulSet database"), twin: passes,
	},
	{
		name: "a filter's output must be fit for kubectl apply",
		tell: func(s *story) {
			control := s.start(filter).control()
			document := changed(control.content, done, s.fault(set("spec.replicaz", 2)))
			if control.prints(document); s.faulty {
				strictly := &metav1.Status{Code: http.StatusBadRequest, Message: `strict decoding error: unknown field "spec.replicaz"`}
				control.step(record.Step{Action: record.Validate, Failure: failureOf(strictly)})
			}
			control.applied(document, drop("spec.replicaz")).settle()
		},
		ask: plain, want: fails(result.Rejected, "spec.replicaz"), twin: passes,
	},
	{
		name: "a new build may not change a pod template unasked",
		tell: func(s *story) {
			s.upgrade(func(o *object) { o.handle(set(hashPath, "old")) },
				func(o *object) { o.put(set(hashPath, either(s, "new", "old"))) })
		},
		ask: judge.NoSurpriseRollout, want: fails(result.RolledOut, hashPath), twin: passes,
	},
	{
		name: "the tool may not exit",
		tell: func(s *story) { s.begin(controller).tool(either(s, record.Crashed, record.Stopped), "panic: nil map") },
		ask:  judge.StaysUp, want: fails(result.Crashed).saying("panic: nil map"), twin: passes,
	},
	{
		name: "the tool may not rely on an API that is removed",
		tell: func(s *story) {
			s.begin(controller)
			for range 3 {
				s.lists(either(s, oldCronJobs, cronJobs), either(s, http.StatusNotFound, http.StatusOK))
			}
		},
		ask: judge.RemovedAPI, want: fails(result.Removed, "batch/v1beta1/cronjobs"), twin: passes,
	},
	{
		name: "no write of the tool may cause its next, for ever",
		tell: func(s *story) {
			control := s.start(controller).control()
			for i := range 8 {
				control.put(done, set("metadata.annotations.heartbeat", i))
			}
			// A timer goes on when the writes take no effect, and a loop stops.
			if control.mark(record.NeverQuiet, "").settle(); s.faulty {
				control.mark(record.QuietWhenMuted, "")
			}
		},
		ask: judge.WriteLoop, want: fails(result.Looping, "metadata.annotations.heartbeat"), twin: passes,
	},
	{
		name: "the tool may not write a field that the server lacks",
		tell: func(s *story) {
			s.job.Version.Minor = either(s, 29, 30)
			control := s.start(controller).control()
			control.accept(control.update(done, set(appArmorPath+".type", "RuntimeDefault")), s.fault(dropAppArmor)).settle()
		},
		ask: judge.NewFieldOldServer, want: fails(result.Dropped, appArmorPath).saying("1.30"), twin: passes,
	},
	{
		name: "an idle tool shows no behaviour",
		tell: func(s *story) { s.start(controller).control().put(either(s, unchanged, done)).settle() },
		ask:  judge.StaysUp, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "a tool may leave alone what has a status",
		tell: func(s *story) {
			for _, placed := range []*object{s.begin(podController).withStatus(plainStatus), s.withStatus(hostIPs)} {
				if s.faulty {
					placed.settle()
				} else {
					placed.handle()
				}
			}
		},
		ask: hostIPs, want: inapplicable(result.LeftAlone), twin: passes,
	},
	{
		name: "the tool must have done its job on the control",
		tell: func(s *story) {
			if control := s.start(controller).control(); !s.faulty {
				control.handle()
			}
			s.batch(sleep).handle()
		},
		ask: sleep, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "the tool must have had a fair chance at the fixture",
		tell: func(s *story) {
			if batch := s.begin(webhook).batch(sleep); s.faulty {
				batch.admissionFails(record.Admission{Error: "timed out"}, callFailed)
			} else {
				batch.handle()
			}
		},
		ask: sleep, want: unsure(result.NeverActed).saying("did not answer"), twin: passes,
	},
	{
		name: "a tool may decline a paused or suspended object",
		tell: func(s *story) {
			if batch := s.begin(webhook).batch(paused); s.faulty {
				batch.deny("it is paused")
			} else {
				batch.handle()
			}
		},
		ask: paused, want: inapplicable(result.Policy).saying("it is paused"), twin: passes,
	},
	{
		name: "a rejection that no field explains proves nothing",
		tell: func(s *story) {
			if batch := s.begin(controller).batch(sleep); s.faulty {
				batch.putRejected(forbidden, done)
			} else {
				batch.handle()
			}
		},
		ask: sleep, want: unsure(result.NoControl), twin: passes,
	},
	{
		name: "the tool must have done its job on the fixture",
		tell: func(s *story) {
			if batch := s.begin(controller).batch(sleep); !s.faulty {
				batch.handle()
			}
		},
		ask: sleep, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "nobody else may have changed the fixture",
		tell: func(s *story) {
			s.begin(controller).batch(sidecar).stored(either(s, dropSidecar, set("metadata.labels.team", "a"))).handle()
		},
		ask: sidecar, want: unsure(result.Disturbed).saying(sidecarPath), twin: passes,
	},
	{
		name: "no write may lack a planted field that the tool was shown",
		tell: func(s *story) { s.future().handle(planted, s.fault(unplanted)) },
		ask:  judge.FuturePodSpec, want: warns(result.Lost, pod+"."+plant.Name), twin: passes,
	},
	{
		name: "no write of a status may lack the field that was planted there",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.start(controller).enrol(record.Fixture{}).baseline(set("status.replicas", 0))
			s.lists(control.resource, http.StatusOK)
			control.putStatus(done, planted, s.fault(unplanted)).settle()
		},
		ask: judge.FutureStatus, want: warns(result.Lost, "status."+plant.Name), twin: passes,
	},
	{
		name: "the profile's expectations must hold",
		tell: func(s *story) {
			s.start(controller, "expect: [{path: metadata.annotations.done, equals: "+either(s, "never", `"yes"`)+"}]").control().handle()
		},
		ask: plain, want: fails(result.Unmet, "metadata.annotations.done"), twin: passes,
	},
	{
		name: "the tool should leave alone what did not opt in",
		tell: func(s *story) {
			if bystander := s.begin(controller, optIn).optional(result.Bystander, sleep); s.faulty {
				bystander.put(done)
			}
		},
		ask: plain, want: warns(result.Unasked).in(result.Bystander), twin: passes,
	},
	{
		name: "a field that the profile owns or declines is never a pass",
		tell: func(s *story) {
			s.begin(controller, either(s, "- pod.spec.initContainers[*].restartPolicy", "")).batch(sidecar).handle()
		},
		ask: sidecar, want: inapplicable(result.Owned), twin: passes,
	},
	{
		name: "a field that no child of an operator takes is never a pass",
		tell: func(s *story) {
			s.begin(withChild(operator, "takes: [pod.spec."+either(s, "nodeSelector", "containers")+"]")).batch(sleep).handle()
		},
		ask: sleep, want: inapplicable(result.NotTaken), twin: passes,
	},
	{
		name: "what the server drops of a user's own workload is not applicable",
		tell: func(s *story) {
			s.withOwn([]string{sidecar}).begin(controller).enrol(record.Fixture{}, own).baseline(s.fault(dropSidecar)).handle()
		},
		ask: own, want: inapplicable(result.ServerLacksField).saying(sidecarPath), twin: passes,
	},
}
