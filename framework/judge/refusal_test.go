package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhichRefusalsCount(t *testing.T) { judgeRows(t, refusalRows) }

func TestCauseOf(t *testing.T) {
	for message, want := range map[string]judge.Cause{
		`admission webhook "w" denied the request: violates PodSecurity`:     judge.Denied,
		`admission webhook "w" does not support dry run`:                     judge.SideEffects,
		`Internal error occurred: failed calling webhook "w": EOF`:           judge.CallFailed,
		`Internal error occurred: jsonpatch add operation does not apply`:    judge.BadPatch,
		`pods "p" is forbidden: violates PodSecurity "baseline:latest"`:      judge.PodSecurity,
		`pods "p" is forbidden: ValidatingAdmissionPolicy 'p' denied`:        judge.Policy,
		`pods "p" is forbidden: exceeded quota: q`:                           judge.Quota,
		`pods is forbidden: User "u" cannot create resource "pods"`:          judge.Permission,
		`pods "p" is forbidden: no PriorityClass with name urgent was found`: judge.Companion,
		`etcdserver: request timed out`:                                      judge.Unexplained,
	} {
		got, _ := judge.CauseOf(&metav1.Status{Message: message})
		NewWithT(t).Expect(got).To(Equal(want), message)
	}
}

var rejectedSleep = fails(result.Rejected, sleepPath)

// meets is a tool whose first write gets this answer. The faulty one gives up.
func meets(status *metav1.Status) func(*story) {
	return func(s *story) {
		if pack := s.begin(controller).pack(sleep).putRefused(status, done, dropSleep); !s.faulty {
			pack.handle()
		}
	}
}

func refusedForSleep(s *story) {
	pack := s.begin(controller).pack(sleep, tolerations).putRefused(invalid, done, dropSleep)
	s.piece(pack, sleep).putRefused(invalid, done, dropSleep)
	s.piece(pack, tolerations).handle()
}

var refusalRows = []row{
	{
		name: "a refused copy of the control is told in the server's words",
		tell: func(s *story) {
			control := s.start(controller).control()
			copied := control.copyFor(control.name + "-canary")
			if copied.refuse(copied.request("create", "", copied.content), invalid); !s.faulty {
				control.handle()
			}
		},
		ask: plain, want: unsure(result.NoControl).doneBy(result.ByTool).saying(invalid.Message), twin: passes,
	},
	{
		name: "a step that the server refuses is the profile's doing",
		tell: func(s *story) {
			s.start(controller).control().step(record.Step{Action: record.Prepare, Failure: failureOf(invalid)})
		},
		ask: plain, want: unsure(result.Harness).doneBy(result.ByProfile),
	},
	{
		name: "a refusal that the control meets too blames no field",
		tell: func(s *story) {
			s.start(controller).control().putRefused(invalid, done)
			s.pack(sleep).putRefused(invalid, done, dropSleep)
		},
		ask: sleep, want: unsure(result.NoControl),
	},
	{
		name: "nor does a denial",
		tell: func(s *story) {
			s.start(validator).control().deny("no")
			s.pack(sleep).deny("no")
		},
		ask: sleep, want: unsure(result.NoControl),
	},
	{name: "a conflict never counts", tell: meets(conflict), ask: sleep, want: neverActed, twin: passes},
	{name: "nor a 429", tell: meets(&metav1.Status{Code: http.StatusTooManyRequests}), ask: sleep, want: neverActed, twin: passes},
	{name: "nor a 500", tell: meets(&metav1.Status{Code: http.StatusInternalServerError}), ask: sleep, want: neverActed, twin: passes},
	{
		name: "but the 500 for an apply of an undeclared field does",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep)
			status := &metav1.Status{Code: http.StatusInternalServerError, Message: either(s, ".spec.x: field not declared in schema", "etcdserver: leader changed")}
			pack.refuse(pack.request("patch", types.ApplyPatchType, changed(pack.content, done)), status)
		},
		ask: sleep, want: rejectedSleep, twin: neverActed,
	},
	{name: "a later write that stores what was meant makes a refusal good", tell: meets(invalid), ask: sleep, want: rejectedSleep, twin: passes},
	{
		name: "one that stores a part of it does not",
		tell: func(s *story) {
			label := set("metadata.labels.tool", "x")
			s.begin(controller).pack(sleep).putRefused(invalid, done, label, dropSleep).handle(either(s, done, label))
		},
		ask: sleep, want: rejectedSleep, twin: passes,
	},
	{
		name: "nor does a note of the error",
		tell: func(s *story) {
			s.begin(controller).pack(sleep).putRefused(invalid, done, dropSleep).put(set("metadata.annotations.error", "422")).settle()
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "nor an earlier write",
		tell: func(s *story) {
			s.begin(controller).pack(sleep).handle().putRefused(invalid, set("metadata.annotations.done", "again"), dropSleep)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "nor a write to another object",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep).putRefused(invalid, done, dropSleep)
			pack.makeChild(pack.name+"-copy", done)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "a refused dry run counts",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep)
			pack.refuse(asDryRun(pack.update(done, dropSleep)), invalid)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "so does a refusal on a subresource, unless the control meets it too",
		tell: func(s *story) {
			refuse := func(o *object) { o.refuse(onStatus(o.update(dropSleep)), invalid) }
			if control := s.start(controller).control().handle(); !s.faulty {
				refuse(control)
			}
			refuse(s.pack(sleep).handle())
		},
		ask: sleep, want: rejectedSleep, twin: passes,
	},
	{
		name: "a tool may always try one way and then another",
		tell: func(s *story) {
			s.start(controller)
			for _, o := range []*object{s.control(), s.pack(sleep)} {
				o.putRefused(invalidAt("spec.selector"), done, set("spec.selector.matchLabels.x", "y")).handle()
			}
		},
		ask: sleep, want: passes,
	},
	{name: "splitting a refused pack names the field", tell: refusedForSleep, ask: sleep, want: rejectedSleep},
	{name: "and lets the rest be judged", tell: refusedForSleep, ask: tolerations, want: passes},
	{
		name: "a refused pack that was not split blames none of its fields",
		tell: func(s *story) { s.begin(controller).pack(sleep, tolerations).putRefused(invalid, done, dropSleep) },
		ask:  tolerations, want: neverActed,
	},
	{
		name: "a refusal that no piece meets is no pass",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep, tolerations).putRefused(invalid, done)
			s.piece(pack, sleep).handle()
			s.piece(pack, tolerations).handle()
		},
		ask: sleep, want: unsure(result.Disturbed),
	},
	{
		name: "a webhook that answers with an error blocks, and one that is down does not",
		tell: func(s *story) {
			s.begin(webhook).pack(sleep).admissionFails(record.Admission{Error: "500", Answered: s.faulty}, &metav1.Status{Code: http.StatusInternalServerError, Message: "failed calling webhook"})
		},
		ask: sleep, want: fails(result.Blocked, sleepPath), twin: neverActed,
	},
	{
		name: "a tool that runs once and fails blocks, unless it met a conflict",
		tell: func(s *story) {
			pack := s.begin(controller).pack(sleep)
			if !s.faulty {
				pack.putRefused(conflict, done)
			}
			pack.step(record.Step{Action: record.RunTool, Failure: record.Failure{Error: "exit status 1", Exited: true}})
		},
		ask: sleep, want: fails(result.Blocked, sleepPath), twin: neverActed,
	},
	{
		name: "a step of ours that fails by itself is not the tool's doing",
		tell: func(s *story) {
			s.begin(controller).pack(sleep).step(record.Step{Action: record.Write, Failure: record.Failure{Error: "connection reset"}})
		},
		ask: sleep, want: unsure(result.Harness),
	},
}
