package record

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/record/complaint"
)

func TestRemovingLogsKeepsOnlyWhatTheJudgeReads(t *testing.T) {
	g := NewWithT(t)
	const log = "private start\nprivate: json: unknown field \"sleep\", private\nprivate end"
	recording := &Recording{Events: []Event{
		{Tool: &Tool{State: Crashed, Log: log}},
		{Complaint: &complaint.In(log)[0]},
		{Step: &Step{Failure: Failure{Error: "sh: exit status 1: " + log, Exited: true}}},
		{Output: &Output{Failure: Failure{Error: "sh: context deadline exceeded: " + log, TimedOut: true}}},
	}}
	g.Expect(recording.RemoveLogs()).To(HaveLen(4))
	g.Expect(ToJSON(recording).String()).NotTo(ContainSubstring("private"))
	events := recording.Events
	for _, kept := range []string{events[0].Tool.Log, events[1].Complaint.Line, events[2].Step.Error, events[3].Output.Error} {
		g.Expect(complaint.In(kept)).To(ConsistOf(HaveField("Field", "sleep")))
	}
	g.Expect(events[2].Step.Error).To(HavePrefix("sh: exit status 1: "))
}
