package judge_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	route    = "preserve.own.route"
	timeouts = "spec.rules[0].timeouts"
)

// routes starts a controller whose one sample is of a kind with this apiVersion. Its list of parents has keys.
func (s *story) routes(apiVersion string, owns ...string) *story {
	sample := fromYAML(`{apiVersion: ` + apiVersion + `, kind: Route, metadata: {name: route}, status: {addresses: [a], ready: true},
spec: {parents: [{name: a, port: 1}, {name: b, port: 2}], rules: [{weight: 1, timeouts: {request: 10s}}]}}`)
	s.must(s.job.AddOwn(&unstructured.Unstructured{Object: sample.(map[string]any)}))
	return s.start(append([]string{"type: controller\nkinds: [Route]\n" + ownsDone}, owns...)...)
}

// sampled has the tool make the same changes to the control and to the sample.
func (s *story) sampled(changes ...change) {
	s.control().handle(changes...)
	s.batch(route).handle(changes...)
}

func TestSampledKinds(t *testing.T) { judgeRows(t, sampleRows) }

var sampleRows = []row{
	{
		name: "any field of a sample may be lost",
		tell: func(s *story) { s.routes("example.com/v1").sampled(s.fault(drop(timeouts))) },
		ask:  route, want: fails(result.Lost, timeouts).by("typed-put", "JSON patch").neverSaying(strategicMerge), twin: passes,
	},
	{
		name: "a sample's child loses another manager's new field",
		tell: func(s *story) {
			parent := s.routes("example.com/v1", "children: [{kind: Deployment, name: '${case}', takes: []}]").control().handle()
			child := s.other("Deployment", parent.name).post()
			parent.enter(result.CoManaged).managerAdds(child, set(groupsPath, []any{4242}), set(appArmorPath+".type", "RuntimeDefault"))
			child.put(again, s.fault(dropAppArmor))
		},
		ask: plain, want: fails(result.Lost, appArmorPath).in(result.CoManaged), twin: passes,
	},
	{
		name: "the control does not tell of it again",
		tell: func(s *story) { s.routes("example.com/v1").sampled(drop(timeouts)) },
		ask:  plain, want: passes,
	},
	{
		name: "owning a list excuses a change in it, and no loss",
		tell: func(s *story) {
			s.routes("example.com/v1", "- spec.rules").sampled(set("spec.rules[0].weight", 2), s.fault(drop(timeouts)))
		},
		ask: route, want: fails(result.Lost, timeouts), twin: passes,
	},
	{
		name: "items are matched by the server's keys",
		tell: func(s *story) {
			s.routes("example.com/v1").
				sampled(set("spec.parents", fromYAML("[{name: b, port: 2}, {name: a, port: "+either(s, "3", "1")+"}]")))
		},
		ask: route, want: fails(result.Changed, "spec.parents[name=a].port"), twin: passes,
	},
	{
		name: "a rejection needs no control if the server misses what the write lacked",
		tell: func(s *story) {
			for _, o := range []*object{s.routes("example.com/v1").control(), s.batch(route)} {
				o.putRejected(invalidAt(either(s, timeouts, "spec.other")), done, drop(timeouts))
			}
		},
		ask: route, want: fails(result.Rejected, timeouts), twin: unsure(result.NoControl),
	},
	{
		name: "a sample's status is a check of its own",
		tell: func(s *story) {
			s.routes("example.com/v1").control().handle()
			s.withStatus(route+"_status").putStatus(done, s.fault(drop("status.addresses"))).settle()
		},
		ask:  route + "_status",
		want: fails(result.Lost, "status.addresses").in(result.Existing).by("status-put", "Patch"),
		twin: passes,
	},
	{
		name: "a missing CRD is the profile's doing, and a missing built-in kind the server's",
		tell: func(s *story) { s.routes(either(s, "example.com/v1", "resource.k8s.io/v1")).skip(record.KindNotServed) },
		ask:  route,
		want: unsure(result.NotStored).saying("Route of example.com/v1"),
		twin: inapplicable(result.ServerLacksField),
	},
}

// newerIfFaulty plays the story on a server after the catalogue's newest, and its twin on that one.
func (s *story) newerIfFaulty() *story {
	s.job.Version.Minor = catalogue.NewestServer() + either(s, 1, 0)
	return s
}

func TestServerNewerThanTheCatalogue(t *testing.T) { judgeRows(t, newerServerRows) }

var newerServerRows = []row{
	{
		name: "what it drops is not applicable",
		tell: func(s *story) {
			s.newerIfFaulty().begin(controller).enrol(record.Fixture{}, sidecar).baseline(dropSidecar).handle()
		},
		ask:  sidecar,
		want: inapplicable(result.ServerLacksField).saying("newer than the catalogue"),
		twin: unsure(result.NotStored),
	},
	{
		name: "nor is what it refuses",
		tell: func(s *story) {
			s.newerIfFaulty().begin(controller).enrol(record.Fixture{}, sleep).
				step(record.Step{Action: record.Baseline, Failure: failureOf(invalid)})
		},
		ask: sleep, want: inapplicable(result.ServerLacksField).saying("refuses"), twin: unsure(result.NotStored),
	},
	{
		name: "what it stores is judged as ever",
		tell: func(s *story) { s.newerIfFaulty().begin(controller).batch(sidecar).handle(dropSidecar) },
		ask:  sidecar, want: fails(result.Lost, sidecarPath),
	},
}
