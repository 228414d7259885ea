package judge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestAFiltersOutput(t *testing.T) { judgeRows(t, filterRows) }

func TestAdditionsAreTheDocumentsThatAreNoFixture(t *testing.T) {
	s := newStory(t)
	control := s.start(filter).control()
	canary := changed(control.content, set("metadata.name", control.name+"-canary"))
	control.prints(canary, control.content)
	g, log := NewWithT(t), s.log()
	g.Expect(log.Additions(s.recording.Events[s.position()-1].Output)).To(Equal([]record.JSON{canary}))
	g.Expect(log.Output(control.name)).To(Equal(control.content.Object()))
}

func exits(message string) record.Failure { return record.Failure{Error: message, Exited: true} }

var filterRows = []row{
	{
		name: "a document that is dropped needs no control",
		tell: func(s *story) { s.start(filter).control().prints() },
		ask:  plain, want: fails(result.Dropped),
	},
	{
		name: "a document comes twice",
		tell: func(s *story) {
			batch := s.begin(filter).batch(sleep)
			batch.prints(batch.content, batch.content)
		},
		ask: sleep, want: fails(result.Duplicated),
	},
	{
		name: "the output is no manifest",
		tell: func(s *story) {
			s.begin(filter).batch(sleep).filtered(record.Output{Unparsable: true, Failure: record.Failure{Error: "line 1"}})
		},
		ask: sleep, want: fails(result.Unparsable),
	},
	{
		name: "an exit blocks, and a timeout proves nothing",
		tell: func(s *story) {
			s.begin(filter).batch(sleep).
				filtered(record.Output{Failure: either(s, exits("bad hook"), record.Failure{Error: "slow", TimedOut: true})})
		},
		ask: sleep, want: fails(result.Blocked, sleepPath), twin: neverActed,
	},
	{
		name: "it copes with each document alone, but not with a stream",
		tell: func(s *story) {
			s.start(filter).control().filtered(record.Output{Together: true, Failure: exits("one document only")}).handle()
		},
		ask: plain, want: fails(result.Blocked).saying("one document only"),
	},
	{
		name: "the server refuses the output",
		tell: func(s *story) {
			batch := s.begin(filter).batch(sleep)
			batch.prints(changed(batch.content, done, dropSleep)).
				step(record.Step{Action: record.ApplyOutput, Failure: failureOf(invalid)})
		},
		ask: sleep, want: rejectedSleep.by("typed-put", "unstructured"),
	},
	{
		name: "a server too old for strict validation drops a misspelt field",
		tell: func(s *story) {
			s.job.Version.Minor = 24
			control := s.start(filter).control()
			document := changed(control.content, done, set(either(s, "spec.replicaz", "spec.replicas"), 2))
			control.prints(document).applied(document, drop("spec.replicaz")).settle()
		},
		ask: plain, want: fails(result.Rejected, "spec.replicaz"), twin: passes,
	},
	{
		name: "the server refuses a document that the filter adds",
		tell: func(s *story) {
			added := s.begin(filter).other("Service", "metrics")
			added.reject(asDryRun(added.request("create", "", added.content)), either(s, invalidAt("spec.ports"), forbidden))
		},
		ask: plain, want: fails(result.Rejected).saying("spec.ports"), twin: passes,
	},
	{
		name: "a copy that it adds must be whole",
		tell: func(s *story) {
			batch := s.begin(filter).batch(sidecar).handle()
			canary := s.other("Deployment", batch.name+"-canary", sidecar).stored(s.fault(dropSidecar))
			s.request(asDryRun(canary.request("create", "", canary.content)))
		},
		ask: sidecar, want: lostSidecar.by("copy-to-child", "Edit the manifest"), twin: passes,
	},
	{
		name: "it may leave out a value that the server puts back",
		tell: func(s *story) {
			batch := s.withOwn(nil, set("spec.replicas", either(s, 3, 1))).begin(filter).batch(own)
			document := changed(batch.content, done, drop("spec.replicas"))
			batch.prints(document).applied(document, set("spec.replicas", 1)).settle()
		},
		ask: own, want: fails(result.Lost, "spec.replicas"), twin: passes,
	},
	{
		name: "the output that was applied is the one that counts",
		tell: func(s *story) { s.start(filter).control().handle().prints() },
		ask:  plain, want: passes,
	},
	{
		name: "a rejection with no output on record blames no field",
		tell: func(s *story) {
			s.begin(filter).batch(sleep).step(record.Step{Action: record.Write, Failure: failureOf(forbidden)})
		},
		ask: sleep, want: unsure(result.NoControl),
	},
	{
		name: "it drops a planted field",
		tell: func(s *story) {
			s.plantsFields = true
			s.start(filter).control().handle(s.fault(unplanted))
		},
		ask: judge.FuturePodSpec, want: warns(result.Lost), twin: passes,
	},
}
