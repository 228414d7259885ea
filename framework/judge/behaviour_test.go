package judge_test

import (
	"net/http"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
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
		"its CRD is refused": {newStory(t).about(controller).tool(record.SetupRefused, ""),
			fails(result.Rejected).by("setup-refused", "oldest version")},
		"it crashes twice": {newStory(t).start(controller).tool(record.Crashed, "").tool(record.Started,
			"").tool(record.Crashed, ""), fails(result.Crashed)},
		"it is never ready": {newStory(t).about(controller).tool(record.NotStarted, ""), neverActed},
	} {
		t.Run(name, func(t *testing.T) {
			g, works := NewWithT(t), on("1.34", newStory(t).begin(controller))
			shard := []result.Result{on("1.23", c.story), on("1.24", c.story)}
			whole := append(slices.Clone(shard), works)

			judge.AcrossVersions(shard)
			neverActed.expectOf(t, diagnosis.Explanation{Result: shard[0]})

			judge.AcrossVersions(whole)
			c.want.expectOf(t, diagnosis.Explanation{Result: whole[0]})
			g.Expect(whole[2]).To(Equal(works))

			merged := append(shard, works)
			for range 2 {
				judge.AcrossVersions(merged)
				g.Expect(merged).To(Equal(whole))
			}
		})
	}
}

func TestOnlyTheSameVariantVouchesForAStart(t *testing.T) {
	for variant, want := range map[string]verdict{"misspelt": fails(result.Crashed), "other": neverActed} {
		broken := newStory(t).start(controller).tool(record.Crashed, "").ask(plain).Result
		broken.Identity = result.Identity{Check: plain, K8s: "1.23", Variant: "misspelt"}
		works := result.Result{Identity: result.Identity{Check: plain, K8s: "1.34", Variant: variant}, Outcome: result.Pass}
		results := []result.Result{broken, works}
		judge.AcrossVersions(results)
		want.expectOf(t, diagnosis.Explanation{Result: results[0]})
	}
}

// crashesInFirstStart has a start with planted fields, and then one without.
func crashesInFirstStart(s *story) {
	if control := s.future(); s.faulty {
		s.tool(record.Crashed, "panic")
	} else {
		control.handle(planted)
	}
	s.plantsFields = false
	s.restart().control().handle()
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
		ask: judge.RemovedAPI, want: fails(result.Removed), twin: warns(result.Removed),
	},
	{
		name: "to emit a removed API fails at once",
		tell: func(s *story) {
			s.begin(filter).
				request(record.Request{Verb: "create", Resource: oldCronJobs, DryRun: true, Code: http.StatusNotFound})
		},
		ask: judge.RemovedAPI, want: fails(result.Removed, "batch/v1beta1/cronjobs"),
	},
	{
		name: "an API that a later version removes is a warning",
		tell: func(s *story) {
			s.job.Version.Minor = 24
			s.begin(controller).lists(oldCronJobs, http.StatusOK)
		},
		ask: judge.RemovedAPI, want: warns(result.Removed).saying("1.25"),
	},
	{
		name: "a tool may fall back to the API that is served",
		tell: func(s *story) {
			s.begin(controller).lists(oldCronJobs, http.StatusNotFound)
			s.lists(cronJobs, http.StatusOK)
		},
		ask: judge.RemovedAPI, want: passes,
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
		name: "an exit while a field is planted is a matter for the future checks",
		tell: crashesInFirstStart, ask: judge.StaysUp, want: passes,
	},
	{
		name: "and they warn of it",
		tell: crashesInFirstStart, ask: judge.FuturePodSpec, want: warns(result.Crashed), twin: passes,
	},
	{
		name: "children that are still being made are a loop",
		tell: func(s *story) {
			control := s.start(operator).control().handle()
			for _, name := range []string{"-a", "-b", "-c", "-d"} {
				control.makeChild(control.name + name)
			}
			control.mark(either(s, record.NeverQuiet, record.Settled), "")
		},
		ask: judge.WriteLoop, want: fails(result.Looping), twin: passes,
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
		ask: judge.WriteLoop, want: fails(result.Looping), twin: unsure(result.Harness),
	},
	{
		name: "stating a label or a list again is no loop",
		tell: func(s *story) {
			control := s.start(controller).control().handle()
			for range 7 {
				control.patch(types.StrategicMergePatchType,
					either(s, "spec: {template: {spec: {containers: [{name: app}]}}}", "metadata: {labels: {a: b}}"))
			}
		},
		ask: judge.WriteLoop, want: passes, twin: passes,
	},
	{
		name: "nor is a write that the server undoes, however often it comes",
		tell: func(s *story) {
			byDefault := set(app+".imagePullPolicy", "IfNotPresent")
			control := s.start(controller).enrol(record.Fixture{}).baseline(byDefault).handle()
			for range 30 {
				control.accept(control.update(drop(app+".imagePullPolicy")), byDefault)
			}
		},
		ask: judge.WriteLoop, want: passes,
	},
	{
		name: "a field that this version has off by default is too new, although the gates are on",
		tell: func(s *story) {
			s.job.Version.Minor = either(s, 29, 30)
			s.start(controller).control().handle(set(seconds, 5))
		},
		ask: judge.NewFieldOldServer, want: fails(result.Dropped, sleepPath).saying("off by default"), twin: passes,
	},
	{
		name: "to pass such a field on is not to bring it in",
		tell: func(s *story) {
			s.job.Version.Minor = 29
			batch := s.begin(operator).batch(either(s, tolerations, sleep)).createResource()
			child := batch.copyFor(batch.name)
			child.reject(child.request("create", "", changed(child.content, set(seconds, 20))), invalid)
		},
		ask: judge.NewFieldOldServer, want: rejectedSleep, twin: passes,
	},
	{
		name: "the server refuses a field that it lacks",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			s.start(controller).control().putRejected(invalid, done, set(sleepPath+".seconds", 5))
		},
		ask: judge.NewFieldOldServer, want: rejectedSleep.by("new-field-old-server", ""),
	},
	{
		name: "a field that the server filled in is one that it has, whatever gates it was thought to have",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			field := set(sleepPath+".seconds", 5)
			s.start(controller).control().stored(either(s, unchanged, field)).put(done).putRejected(invalid, field)
		},
		ask: judge.NewFieldOldServer, want: rejectedSleep, twin: passes,
	},
	{
		name: "and so is a field that it took in an earlier write",
		tell: func(s *story) {
			s.job.Version.Minor = 28
			field := set(sleepPath+".seconds", 5)
			s.start(controller).control().put(done, either(s, unchanged, field)).put(drop(sleepPath)).putRejected(invalid, field)
		},
		ask: judge.NewFieldOldServer, want: rejectedSleep, twin: passes,
	},
}
