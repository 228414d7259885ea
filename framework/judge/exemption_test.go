package judge_test

import (
	"slices"
	"testing"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Each story is told twice. Its twin is the answer that it would get without the exemption.
func TestEachExemptionIsNeeded(t *testing.T) {
	for _, name := range judge.ExemptionNames() {
		t.Run(name, func(t *testing.T) {
			at := slices.IndexFunc(exemptionRows, func(r row) bool { return r.name == name })
			if at < 0 {
				t.Fatal("exemptionRows has no row with this name")
			}
			r := exemptionRows[at]
			s := r.told(t, false)
			r.want.expectOf(t, s.ask(r.ask))
			judge.DropExemption(t, name)
			r.twin.expectOf(t, s.ask(r.ask))
		})
	}
}

var exemptionRows = []row{
	{
		name: "the tool sets up its own container as it likes",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).handle()
			s.forOwnContainer(sleep).handle(set(app+".lifecycle.preStop", fromYAML("exec: {command: [drain]}")))
		},
		ask: sleep, want: passes, twin: fails(result.Lost),
	},
	{
		name: "the tool does not let users change its own container so",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).handle()
			s.forOwnContainer(sleep).step(record.Step{Action: record.Write, Failure: failureOf(invalid)})
		},
		ask: sleep, want: passes, twin: fails(result.Rejected),
	},
	{
		name: "the profile lists the field as unsupported",
		tell: func(s *story) {
			s.withOwn([]string{appArmor}).
				begin(controller, "unsupported: [{field: pod.spec.securityContext.appArmorProfile, reason: why}]").
				batch(own).handle(dropAppArmor)
		},
		ask: own, want: passes, twin: fails(result.Lost, appArmorPath),
	},
	{
		name: "the profile owns the value",
		tell: func(s *story) { s.start(controller, "- container.image").control().handle(mirrorImages) },
		ask:  plain, want: passes, twin: fails(result.Changed, image),
	},
	{
		name: "the owner asked for that very value, or left it open",
		tell: func(s *story) {
			s.begin(operator).batch(sleep).handle().ownerSets(seconds, int64(7)).child.put(set(seconds, 7))
		},
		ask: sleep, want: passes, twin: fails(result.Changed, seconds).in(result.Edited),
	},
	{
		name: "the server derives the value from one that was lost too",
		tell: func(s *story) {
			const derived = `metadata.annotations["container.apparmor.security.beta.kubernetes.io/app"]`
			s.begin(podController).enrol(record.Fixture{}, appArmor).baseline(set(derived, "localhost/profile")).
				handle(drop("spec.securityContext.appArmorProfile"), drop(derived))
		},
		ask: plain, want: passes, twin: fails(result.Lost),
	},
	{
		name: "the object is being deleted, and keeps its new fields",
		tell: func(s *story) { s.start(controller).control().handle(finalizer).ownerDeletes().put(mirrorImages) },
		ask:  plain, want: passes, twin: fails(result.Changed, image).in(result.Deleted),
	},
	{
		name: "the value is none of the fixture's own, and old fields fare no better",
		tell: func(s *story) { s.begin(controller).other("Deployment", "theirs").stored().put(mirrorImages) },
		ask:  plain, want: passes, twin: fails(result.Changed, image).in(result.Bystander),
	},
	{
		name: "the value is no part of the test",
		tell: func(s *story) {
			s.begin(serviceController).batch(balancerClass).handle(drop("spec.sessionAffinityConfig"))
		},
		ask: plain, want: passes, twin: fails(result.Lost),
	},
	{
		name: "the control is a copy of a sample, which is judged itself",
		tell: func(s *story) { s.routes("example.com/v1").sampled(drop(timeouts)) },
		ask:  plain, want: passes, twin: fails(result.Lost, timeouts),
	},
	{
		name: "a later write stored all that this one meant to",
		tell: func(s *story) { s.begin(controller).batch(sleep).putRejected(invalid, done, dropSleep).handle() },
		ask:  sleep, want: passes, twin: fails(result.Rejected, sleepPath),
	},
	{
		name: "the tool meets it on the plain fixture too, and does its job all the same",
		tell: func(s *story) {
			for _, o := range []*object{s.start(controller).control(), s.batch(sleep)} {
				o.reject(asDryRun(o.update(set("spec.selector.matchLabels.x", "y"))), invalidAt("spec.selector")).handle()
			}
		},
		ask: sleep, want: passes, twin: unsure(result.NoControl),
	},
	{
		name: "a rule of the cluster stopped a write that the job does not need",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep).handle()
			batch.reject(onStatus(batch.update(set("status.replicas", 1))), forbidden)
		},
		ask: sleep, want: passes, twin: unsure(result.NoControl),
	},
	{
		name: "a rule of the cluster said no",
		tell: func(s *story) { s.begin(controller).batch(sleep).putRejected(forbidden, done) },
		ask:  sleep, want: unsure(result.NoControl), twin: fails(result.Rejected),
	},
	{
		name: "the plain fixture fares no better",
		tell: func(s *story) {
			s.start(validator).control().deny("no")
			s.batch(sleep).deny("no")
		},
		ask: sleep, want: unsure(result.NoControl), twin: fails(result.Blocked),
	},
	{
		name: "the batch was tried again in smaller ones",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sleep, sidecar).putRejected(invalid, done, dropSleep, dropSidecar)
			s.piece(batch, sleep).putRejected(invalid, done, dropSleep)
			s.piece(batch, sidecar).handle()
		},
		ask: sidecar, want: passes, twin: fails(result.Rejected, sidecarPath),
	},
	{
		name: "it is the tool's policy to refuse such an object",
		tell: func(s *story) { s.begin(validator).batch(privileged).deny("not here") },
		ask:  privileged, want: inapplicable(result.Policy), twin: fails(result.Blocked),
	},
	{
		name: "the field needs a value that the profile declines or leaves out",
		tell: func(s *story) {
			s.begin(controller, `unsupported: [{field: "pod.spec.initContainers[*].restartPolicy", reason: no sidecars}]`).
				batch("preserve.sidecar-hooks").putRejected(invalid, done, drop(pod+".initContainers[*].restartPolicy"))
		},
		ask: "preserve.sidecar-hooks", want: inapplicable(result.Excluded), twin: fails(result.Rejected),
	},
}
