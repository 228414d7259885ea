package judge_test

import (
	"net/http"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestBehaviour(t *testing.T) { judgeRows(t, behaviourRows) }

func TestAToolThatCannotStartFailsOnlyIfItCanElsewhere(t *testing.T) {
	on := func(minor string, s *story) result.Result {
		r := s.ask(plain).Result
		r.Check, r.K8s = plain, minor
		return r
	}
	for name, c := range map[string]struct {
		story *story
		want  verdict
	}{
		"its CRD is refused": {newStory(t).about(controller).tool(record.SetupRefused, ""), fails(result.Rejected).by("setup-refused", "oldest version")},
		"it crashes twice":   {newStory(t).start(controller).tool(record.Crashed, "").tool(record.Started, "").tool(record.Crashed, ""), fails(result.Crashed)},
		"it is never ready":  {newStory(t).about(controller).tool(record.NotStarted, ""), neverActed},
	} {
		t.Run(name, func(t *testing.T) {
			g, works := NewWithT(t), on("1.34", newStory(t).begin(controller))
			shard := []result.Result{on("1.23", c.story), on("1.24", c.story)}
			whole := append(slices.Clone(shard), works)

			judge.AcrossVersions(shard)
			neverActed.expectOf(t, judge.Finding{Result: shard[0]})

			judge.AcrossVersions(whole)
			c.want.expectOf(t, judge.Finding{Result: whole[0]})
			g.Expect(whole[2]).To(Equal(works))

			merged := append(shard, works)
			for range 2 {
				judge.AcrossVersions(merged)
				g.Expect(merged).To(Equal(whole))
			}
		})
	}
}

var behaviourRows = []row{
	{
		name: "one handled 404 is a warning, if the tool does its job",
		tell: func(s *story) {
			if control := s.start(controller).control(); !s.faulty {
				control.handle()
			}
			s.lists(oldCronJobs, http.StatusNotFound)
		},
		ask: judge.UsesLiveAPIs, want: fails(result.Removed), twin: warns(result.Removed),
	},
	{
		name: "to emit a removed API fails at once",
		tell: func(s *story) {
			s.begin(filter).request(record.Request{Verb: "create", Resource: oldCronJobs, DryRun: true, Code: http.StatusNotFound})
		},
		ask: judge.UsesLiveAPIs, want: fails(result.Removed, "batch/v1beta1/cronjobs"),
	},
	{
		name: "an API that a later version removes is a warning",
		tell: func(s *story) {
			s.job.Version.Minor = 24
			s.begin(controller).lists(oldCronJobs, http.StatusOK)
		},
		ask: judge.UsesLiveAPIs, want: warns(result.Removed).saying("1.25"),
	},
	{
		name: "a tool may fall back to the API that is served",
		tell: func(s *story) {
			s.begin(controller).lists(oldCronJobs, http.StatusNotFound)
			s.lists(cronJobs, http.StatusOK)
		},
		ask: judge.UsesLiveAPIs, want: passes,
	},
	{
		name: "two false starts among existing objects fail, and one does not",
		tell: func(s *story) {
			s.start(controller)
			for range either(s, 2, 1) {
				s.tool(record.Crashed, "").tool(record.Started, "")
			}
			s.control().handle()
		},
		ask: judge.StaysUp, want: fails(result.Crashed).in(result.Existing), twin: passes,
	},
	{
		name: "children that are still being made are a loop",
		tell: func(s *story) {
			control := s.start(operator).control().handle()
			for _, name := range []string{"-a", "-b", "-c", "-d"} {
				control.makeChild(control.name + name)
			}
			control.mark(either(s, record.Restless, record.Settled), "")
		},
		ask: judge.StopsWriting, want: fails(result.Looping), twin: passes,
	},
	{
		name: "a tool that floods the recording with rollouts is looping",
		tell: func(s *story) {
			control := s.start(controller).control()
			for i := range 20 {
				control.put(done, set(either(s, hashPath, "metadata.annotations.count"), i))
			}
			s.tool(record.Flooded, "")
		},
		ask: judge.StopsWriting, want: fails(result.Looping), twin: unsure(result.Harness),
	},
	{
		name: "stating a label again is no loop, and a list may be",
		tell: func(s *story) {
			control := s.start(controller).control().handle()
			for range 7 {
				control.patch(types.StrategicMergePatchType, either(s, "spec: {template: {spec: {containers: [{name: app}]}}}", "metadata: {labels: {a: b}}"))
			}
		},
		ask: judge.StopsWriting, want: fails(result.Looping), twin: passes,
	},
	{
		name: "the server refuses a field that it lacks",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			s.start(controller).control().putRefused(invalid, done, set(sleepPath+".seconds", 5))
		},
		ask: judge.WaitsForFields, want: rejectedSleep.by("new-field-old-server", ""),
	},
	{
		name: "a field that the server filled in is one that it has, whatever gates it was thought to have",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			field := set(sleepPath+".seconds", 5)
			s.start(controller).control().stored(either(s, unchanged, field)).put(done).putRefused(invalid, field)
		},
		ask: judge.WaitsForFields, want: rejectedSleep, twin: passes,
	},
	{
		name: "and so is a field that it took in an earlier write",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			field := set(sleepPath+".seconds", 5)
			s.start(controller).control().put(done, either(s, unchanged, field)).put(drop(sleepPath)).putRefused(invalid, field)
		},
		ask: judge.WaitsForFields, want: rejectedSleep, twin: passes,
	},
}
