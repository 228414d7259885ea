package judge_test

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestAToolsPolicy(t *testing.T) { judgeRows(t, policyRows) }

const privileged = "preserve.host-namespaces"

var policyRows = []row{
	{
		name: "a tool may deny an object that needs privilege, and no other for a new field",
		tell: func(s *story) {
			s.begin(validator).batch(privileged).deny(either(s, `unknown field "hostPID"`, "no host namespaces here"))
		},
		ask: privileged, want: fails(result.Blocked), twin: inapplicable(result.Policy).saying("no host namespaces here"),
	},
	{
		name: "it may skip such an object too",
		tell: func(s *story) {
			if batch := s.begin(controller).batch(privileged); s.faulty {
				batch.handle(drop(pod + ".hostPID"))
			}
		},
		ask: privileged, want: fails(result.Lost), twin: inapplicable(result.Policy),
	},
	{
		name: "or one that is paused",
		tell: func(s *story) {
			if control := s.start(controller).control(); !s.faulty {
				control.handle()
			}
			s.batch(paused).settle()
		},
		ask: paused, want: neverActed, twin: inapplicable(result.Policy),
	},
	{
		name: "a webhook that denies an old field has a policy, and one that breaks on it has none",
		tell: func(s *story) {
			if batch := s.begin(validator).batch(tolerations); s.faulty {
				batch.admissionFails(record.Admission{Error: "500", Answered: true}, callFailed)
			} else {
				batch.deny("no tolerations here")
			}
		},
		ask: tolerations, want: fails(result.Blocked), twin: inapplicable(result.Policy),
	},
	{
		name: "a webhook may deny an object that lacks the values of set, but not one that has them",
		tell: func(s *story) {
			s.start(validator, "set: {pod.spec.serviceAccountName: approved}").family.OptedOut = !s.faulty
			s.control().deny("use an approved service account")
		},
		ask:  plain,
		want: unsure(result.NoControl), twin: inapplicable(result.Policy).saying("approved service account"),
	},
	{
		name: "a write that the server rejects is never a policy",
		tell: func(s *story) { s.begin(controller).batch(privileged).putRejected(invalid, done) },
		ask:  privileged, want: fails(result.Rejected),
	},
}
