package judge_test

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhichRejectionsCount(t *testing.T) { judgeRows(t, rejectionRows) }

var rejectedSleep = fails(result.Rejected, sleepPath)

// meets is a tool whose first write gets this answer. The faulty one gives up.
func meets(status *metav1.Status) func(*story) {
	return func(s *story) {
		if batch := s.begin(controller).batch(sleep).putRejected(status, done, dropSleep); !s.faulty {
			batch.handle()
		}
	}
}

func rejectedForSleep(s *story) {
	batch := s.begin(controller).batch(sleep, tolerations).putRejected(invalid, done, dropSleep)
	s.piece(batch, sleep).putRejected(invalid, done, dropSleep)
	s.piece(batch, tolerations).handle()
}

// callsInvalid is an operator's word, in the status of its resource, on a field that it will not take.
func (o *object) callsInvalid() *object {
	const message = "InvalidSpec: spec.template.spec.containers[0].lifecycle.preStop.sleep: Invalid value: 20"
	return o.accept(onStatus(o.update(set("status.message", message))))
}

var rejectionRows = []row{
	{
		name: "words that the operator has taken back are no denial",
		tell: func(s *story) {
			batch := s.begin(operator).batch(sleep).createResource().callsInvalid()
			batch.accept(onStatus(batch.update(either(s, unchanged, set("status.message", "waiting"))))).settle()
		},
		ask: sleep, want: fails(result.Blocked), twin: unsure(result.NeverActed),
	},
	{
		name: "such words prove nothing if the plain fixture gets them too",
		tell: func(s *story) {
			s.start(operator).control().handle().callsInvalid()
			s.batch(sleep).createResource().callsInvalid().settle()
		},
		ask: sleep, want: unsure(result.NeverActed),
	},
	{
		name: "and of an old field they are the operator's policy",
		tell: func(s *story) { s.begin(operator).batch(tolerations).createResource().callsInvalid().settle() },
		ask:  tolerations, want: inapplicable(result.Policy),
	},
	{
		name: "a rejected write in protobuf cannot show a field that kubeskew's own library has lost",
		tell: func(s *story) {
			const source = "preserve.resource-claims-source"
			s.job.Version.Minor = 30
			s.begin(controller).batch(source).handle()
			batch := s.optional(result.Existing, sleep, source)
			request := batch.update(done, dropSleep, drop(pod+".resourceClaims[*].source"))
			request.Protobuf = !s.faulty
			batch.reject(request, invalid)
		},
		ask: "preserve.resource-claims-source", want: warns(result.Rejected).in(result.Existing), twin: passes,
	},
	{
		name: "a refused copy of the control is told in the server's words",
		tell: func(s *story) {
			control := s.start(controller).control()
			copied := control.copyFor(control.name + "-canary")
			if copied.reject(copied.request("create", "", copied.content), invalid); !s.faulty {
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
		name: "a rejection that the control meets too blames no field",
		tell: func(s *story) {
			s.start(controller).control().putRejected(invalid, done)
			s.batch(sleep).putRejected(invalid, done, dropSleep)
		},
		ask: sleep, want: unsure(result.NoControl),
	},
	{
		name: "nor does a denial",
		tell: func(s *story) {
			s.start(validator).control().deny("no")
			s.batch(sleep).deny("no")
		},
		ask: sleep, want: unsure(result.NoControl),
	},
	{name: "a conflict never counts", tell: meets(conflict), ask: sleep, want: neverActed, twin: passes},
	{name: "nor a 429", tell: meets(&metav1.Status{Code: http.StatusTooManyRequests}), ask: sleep, want: neverActed,
		twin: passes},
	{name: "nor a 500", tell: meets(&metav1.Status{Code: http.StatusInternalServerError}), ask: sleep, want: neverActed,
		twin: passes},
	{
		name: "but the 500 for an apply of an undeclared field does",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep)
			status := &metav1.Status{Code: http.StatusInternalServerError,
				Message: either(s, ".spec.x: field not declared in schema", "etcdserver: leader changed")}
			batch.reject(batch.request("patch", types.ApplyPatchType, changed(batch.content, done)), status)
		},
		ask: sleep, want: rejectedSleep, twin: neverActed,
	},
	{name: "a later write that stores what was meant makes a rejection good", tell: meets(invalid), ask: sleep,
		want: rejectedSleep, twin: passes},
	{
		name: "one that stores a part of it does not",
		tell: func(s *story) {
			label := set("metadata.labels.tool", "x")
			s.begin(controller).batch(sleep).putRejected(invalid, done, label, dropSleep).handle(either(s, done, label))
		},
		ask: sleep, want: rejectedSleep, twin: passes,
	},
	{
		name: "nor does a note of the error",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).putRejected(invalid, done, dropSleep).
				put(set("metadata.annotations.error", "422")).settle()
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "nor an earlier write",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).handle().putRejected(invalid, set("metadata.annotations.done", "again"), dropSleep)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "nor a write to another object",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep).putRejected(invalid, done, dropSleep)
			batch.makeChild(batch.name+"-copy", done)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "a refused dry run counts",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep)
			batch.reject(asDryRun(batch.update(done, dropSleep)), invalid)
		},
		ask: sleep, want: rejectedSleep,
	},
	{
		name: "so does a rejection on a subresource, unless the control meets it too",
		tell: func(s *story) {
			refuse := func(o *object) { o.reject(onStatus(o.update(dropSleep)), invalid) }
			if control := s.start(controller).control().handle(); !s.faulty {
				refuse(control)
			}
			refuse(s.batch(sleep).handle())
		},
		ask: sleep, want: rejectedSleep, twin: passes,
	},
	{
		name: "a tool may always try one way and then another",
		tell: func(s *story) {
			s.start(controller)
			for _, o := range []*object{s.control(), s.batch(sleep)} {
				o.putRejected(invalidAt("spec.selector"), done, set("spec.selector.matchLabels.x", "y")).handle()
			}
		},
		ask: sleep, want: passes,
	},
	{name: "splitting a refused batch names the field", tell: rejectedForSleep, ask: sleep, want: rejectedSleep},
	{name: "and lets the rest be judged", tell: rejectedForSleep, ask: tolerations, want: passes},
	{
		name: "a refused batch that was not split blames none of its fields",
		tell: func(s *story) { s.begin(controller).batch(sleep, tolerations).putRejected(invalid, done, dropSleep) },
		ask:  tolerations, want: neverActed,
	},
	{
		name: "a rejection that no piece meets is no pass",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep, tolerations).putRejected(invalid, done)
			s.piece(batch, sleep).handle()
			s.piece(batch, tolerations).handle()
		},
		ask: sleep, want: unsure(result.Disturbed),
	},
	{
		name: "a webhook that answers with an error blocks, and one that is down does not",
		tell: func(s *story) {
			s.begin(webhook).batch(sleep).admissionFails(record.Admission{Error: "500", Answered: s.faulty}, callFailed)
		},
		ask: sleep, want: fails(result.Blocked, sleepPath), twin: neverActed,
	},
	{
		name: "a tool that runs once and fails blocks, unless it met a conflict",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep)
			batch.step(record.Step{Action: record.RunTool, Failure: exits("exit status 1")}, func() {
				if !s.faulty {
					batch.putRejected(conflict, done)
				}
			})
		},
		ask: sleep, want: fails(result.Blocked, sleepPath), twin: neverActed,
	},
	{
		name: "a step of ours that fails by itself is not the tool's doing",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).
				step(record.Step{Action: record.Write, Failure: record.Failure{Error: "connection reset"}})
		},
		ask: sleep, want: unsure(result.Harness),
	},
}
