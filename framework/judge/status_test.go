package judge_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

const (
	plainStatus = "preserve.status"
	hostIPs     = "preserve.status-host-ips"
	mounts      = "preserve.status-volume-mounts"
	user        = "preserve.status-user"
	hostIPsPath = "status.hostIPs"
)

var dropHostIPs = drop(hostIPsPath)

// withStatus puts a fixture in place as the driver does: first the object, and then its status.
func (s *story) withStatus(checks ...string) *object {
	o := s.enrol(record.Fixture{WithStatus: true}, checks...)
	status := o.content.Object()["status"]
	return o.step(record.Step{Action: record.Baseline},
		func() { o.stored(drop("status")).stored(set("status", status)) }).triggered()
}

func (o *object) putStatus(changes ...change) *object {
	return o.accept(onStatus(o.update(changes...)))
}

func (s *story) complains(field string) {
	s.add(record.Event{Complaint: &complaint.In(fmt.Sprintf("json: unknown field %q", field))[0]})
}

func (s *story) skip(why record.SkipReason) {
	s.add(record.Event{Skip: &record.Skip{Kind: s.family.Kind, Why: why}})
}

func TestStatus(t *testing.T) { judgeRows(t, statusRows) }

var statusRows = []row{
	{
		name: "one field's loss is not another's",
		tell: func(s *story) {
			s.begin(podController).withStatus(hostIPs, mounts).putStatus(done, dropHostIPs).settle()
		},
		ask: mounts, want: passes,
	},
	{
		name: "harm to an old field is the control's",
		tell: func(s *story) {
			s.begin(podController).withStatus(plainStatus).putStatus(done, s.fault(drop("status.podIP"))).settle()
		},
		ask: plainStatus, want: fails(result.Lost, "status.podIP").in(result.Existing), twin: passes,
	},
	{
		name: "owning the status excuses a change, and not the loss of a new field",
		tell: func(s *story) {
			s.begin(podController, "- status").withStatus(hostIPs).
				putStatus(set("status.phase", "Failed"), s.fault(dropHostIPs)).settle()
		},
		ask: hostIPs, want: fails(result.Lost, hostIPsPath).in(result.Existing), twin: passes,
	},
	{
		name: "what the server does to the status in a write to the rest is not the tool's doing",
		tell: func(s *story) {
			o := s.begin(podController).withStatus(plainStatus)
			o.accept(o.update(done), set("status.phase", "Pending")).settle()
		},
		ask: plainStatus, want: passes,
	},
	{
		name: "a refused status is the field's",
		tell: func(s *story) {
			o := s.begin(podController).withStatus(hostIPs)
			o.reject(onStatus(o.update(done, dropHostIPs)), invalidAt(hostIPsPath))
		},
		ask: hostIPs, want: fails(result.Rejected, hostIPsPath).in(result.Existing).by("status-put", "Patch the status"),
	},
	{
		name: "a patch that replaces a list of the status",
		tell: func(s *story) {
			o := s.begin(podController).withStatus(mounts).put(done)
			statuses := changed(o.content, drop("status.containerStatuses[*].volumeMounts")).Object()["status"].(map[string]any)["containerStatuses"]
			o.accept(onStatus(o.request("patch", types.MergePatchType,
				changed(record.JSON("{}"), set("status.containerStatuses", statuses))))).settle()
		},
		ask: mounts, want: fails(result.Lost).in(result.Existing).by("list-replace", "element"),
	},
	{
		name: "silence at a new field is not leaving alone, if the tool acts on an old status",
		tell: func(s *story) {
			s.begin(podController).withStatus(plainStatus).handle()
			s.withStatus(hostIPs).settle()
		},
		ask: hostIPs, want: unsure(result.NeverActed),
	},
	{
		name: "nor is silence on the fresh control",
		tell: func(s *story) {
			s.begin(podController).apart().control()
			s.withStatus(plainStatus).settle()
			s.withStatus(hostIPs).settle()
		},
		ask: hostIPs, want: unsure(result.NeverActed).saying("while other fixtures were there"),
	},
	{
		name: "a tool that warns of a field, and leaves every status alone, has not stopped at it",
		tell: func(s *story) {
			if reference := s.begin(podController).withStatus(plainStatus).settle(); s.faulty {
				reference.handle()
			}
			s.withStatus(hostIPs).settle()
			s.complains("hostIPs")
		},
		ask: hostIPs, want: fails(result.Blocked, hostIPsPath).in(result.Existing), twin: inapplicable(result.LeftAlone),
	},
	{
		name: "a tool that warns of a field and writes to the object can read it",
		tell: func(s *story) {
			s.begin(podController).withStatus(plainStatus).handle()
			if o := s.withStatus(hostIPs); !s.faulty {
				o.put(set("metadata.labels.unowned", "yes"))
			}
			s.complains("hostIPs")
		},
		ask: hostIPs, want: fails(result.Blocked, hostIPsPath).in(result.Existing), twin: neverActed,
	},
	{
		name: "a complaint blames no other field",
		tell: func(s *story) { s.chokesOn("hostIPs") },
		ask:  mounts, want: unsure(result.NeverActed),
	},
	{
		name: "a complaint of an old field's name blames none",
		tell: func(s *story) { s.chokesOn("name") },
		ask:  hostIPs, want: unsure(result.NeverActed),
	},
	{
		name: "a tool that exits at a field has crashed",
		tell: func(s *story) { s.chokesOn("hostIPs").tool(record.Crashed, "") },
		ask:  hostIPs, want: fails(result.Crashed, hostIPsPath).in(result.Existing),
	},
	{
		name: "a tool that logs the planted field must still do its job",
		tell: func(s *story) {
			control := s.future()
			if s.complains(plant.Name); !s.faulty {
				control.handle(planted)
			}
		},
		ask: judge.FutureStatus, want: warns(result.Blocked).by("strict-decode", "unknown"), twin: passes,
	},
	{
		name: "a tool that stops working while one check's fixture is there fails it, whatever its log says",
		tell: func(s *story) {
			s.begin(podController).apart().withStatus(hostIPs).settle()
			if control := s.control(); s.faulty {
				control.overdue()
			} else {
				control.handle()
			}
		},
		ask:  hostIPs,
		want: fails(result.Blocked, hostIPsPath).in(result.Existing).under(judge.StopsTheTool).by("strict-decode", "unknown"),
		twin: inapplicable(result.LeftAlone),
	},
	{
		name: "so does one that exits then",
		tell: func(s *story) {
			s.begin(podController).apart().withStatus(hostIPs)
			s.tool(record.Crashed, "panic")
		},
		ask: hostIPs, want: fails(result.Crashed, hostIPsPath).in(result.Existing).saying("panic"),
	},
	{
		name: "with two checks there, neither is blamed",
		tell: func(s *story) {
			s.begin(podController).apart().withStatus(either(s, []string{hostIPs}, []string{hostIPs, mounts})...)
			s.control().overdue()
		},
		ask: hostIPs, want: fails(result.Blocked).in(result.Existing), twin: neverActed,
	},
	{
		name: "nor is one if the tool never worked without it",
		tell: func(s *story) {
			if control := s.start(podController).control(); s.faulty {
				control.handle()
			}
			s.apart().withStatus(hostIPs)
			s.control().overdue()
		},
		ask: hostIPs, want: fails(result.Blocked).in(result.Existing), twin: neverActed,
	},
	{
		name: "a first list that fails is told from leaving every status alone",
		tell: func(s *story) {
			s.begin(podController).withStatus(plainStatus).settle()
			s.withStatus(hostIPs, mounts).settle()
			s.complains("hostIPs")
			s.apart().control().handle()
			if reference := s.withStatus(plainStatus).settle(); s.faulty {
				reference.handle()
			}
		},
		ask: hostIPs, want: fails(result.Blocked, hostIPsPath).in(result.Existing), twin: inapplicable(result.LeftAlone),
	},
	{
		name: "a check that was hidden by another's field is judged apart from it",
		tell: func(s *story) {
			s.chokesOn("hostIPs").apart().control().handle()
			s.withStatus(mounts).putStatus(done, s.fault(drop("status.containerStatuses[*].volumeMounts"))).settle()
		},
		ask: mounts, want: fails(result.Lost).in(result.Existing), twin: passes,
	},
}

// chokesOn is a recording in which the tool names a field, and does nothing.
func (s *story) chokesOn(field string) *story {
	s.start(podController).control()
	s.withStatus(plainStatus)
	s.withStatus(hostIPs, mounts, user)
	s.complains(field)
	return s
}
