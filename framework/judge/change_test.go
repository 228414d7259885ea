package judge_test

import (
	"slices"
	"testing"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhichChangesAreDamage(t *testing.T) { judgeRows(t, changeRows) }

// reverse turns a list round.
func reverse(path string) change {
	return func(object map[string]any) { slices.Reverse(fieldpath.Get(object, fieldpath.MustParse(path)).([]any)) }
}

var changeRows = []row{
	{
		name: "a loss is only that check's",
		tell: func(s *story) { s.begin(controller).batch(sleep, sidecar).handle(either(s, dropSleep, dropSidecar)) },
		ask:  sleep, want: fails(result.Lost, sleepPath), twin: passes,
	},
	{
		name: "a later container is named if it alone was harmed",
		tell: func(s *story) {
			s.begin(controller).batch(sleep).handle(drop(pod + ".containers[name=later].lifecycle.preStop.sleep"))
		},
		ask: sleep, want: fails(result.Lost, pod+".containers[name=later].lifecycle.preStop.sleep"),
	},
	{
		name: "harm to a gated field is a warning, unless the run is strict",
		tell: func(s *story) {
			s.job.Strict = s.faulty
			s.begin(controller).batch(stopSignal).handle(drop(pod + ".containers[*].lifecycle.stopSignal"))
		},
		ask: stopSignal, want: fails(result.Lost), twin: warns(result.Lost),
	},
	{
		name: "variables keep their order, and tolerations need not",
		tell: func(s *story) {
			s.withOwn([]string{tolerations}, addVariable("{name: SECOND}")).begin(controller).batch(own).
				handle(reverse(either(s, app+".env", pod+".tolerations")))
		},
		ask: own, want: fails(result.Changed), twin: passes,
	},
	{
		name: "a second variable of the same name overrides the first",
		tell: func(s *story) {
			s.start(controller).control().handle(addVariable("{name: " + either(s, "GREETING", "OTHER") + ", value: bye}"))
		},
		ask: plain, want: fails(result.Changed, greeting+".value"), twin: passes,
	},
	{
		name: "a quantity may be spelled another way",
		tell: func(s *story) {
			const memory = app + ".resources.limits.memory"
			s.withOwn(nil, set(memory, "32Mi")).begin(controller).batch(own).handle(set(memory, either(s, "32M", "33554432")))
		},
		ask: own, want: fails(result.Changed, app+".resources.limits.memory"), twin: passes,
	},
	{
		name: "to own serviceAccount is to own serviceAccountName",
		tell: func(s *story) {
			s.withOwn(nil, set(pod+".serviceAccountName", "mine")).
				begin(controller, either(s, "", "- pod.spec.serviceAccount")).batch(own).
				handle(set(pod+".serviceAccountName", "tool"))
		},
		ask: own, want: fails(result.Changed, pod+".serviceAccountName"), twin: passes,
	},
	{
		name: "a changed value must be owned",
		tell: func(s *story) {
			s.start(controller, either(s, "", "- pod.spec.containers[*].image")).control().handle(set(image, "mirror/pause"))
		},
		ask: plain, want: fails(result.Changed, image), twin: passes,
	},
	{
		name: "an object that opts out must not change at all",
		tell: func(s *story) {
			s.begin(webhook, optOut).family.OptedOut = true
			s.control().admit(either(s, []string{"{op: add, path: /metadata/labels/seen, value: x}"}, nil)...).settle()
		},
		ask: plain, want: fails(result.Changed, "metadata.labels.seen").in(result.Bystander), twin: passes,
	},
	{
		name: "the tool's job on it fails, and on one that merely did not opt in is a warning",
		tell: func(s *story) {
			s.begin(webhook, either(s, optOut, optIn)).family.OptedOut = true
			s.control().handle()
		},
		ask: plain, want: fails(result.Changed).in(result.Bystander), twin: warns(result.Unasked).in(result.Bystander),
	},
	{
		name: "owning a parent does not excuse a loss beneath it, and naming the field does",
		tell: func(s *story) {
			s.begin(controller, "- pod.spec.securityContext"+either(s, "", ".appArmorProfile")).batch(appArmor).
				handle(dropAppArmor)
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath), twin: inapplicable(result.Owned),
	},
	{
		name: "a wildcard names no field",
		tell: func(s *story) {
			s.begin(controller, "- pod.spec.securityContext.*").batch(appArmor).handle(dropAppArmor)
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath),
	},
	{
		name: "unsupported excuses the field that it names, and hides no other",
		tell: func(s *story) {
			s.begin(controller, "unsupported: [{field: pod.spec.securityContext.appArmorProfile, reason: why}]").
				batch(appArmor).handle(dropAppArmor, s.fault(drop(app+".securityContext.appArmorProfile")))
		},
		ask: appArmor, want: fails(result.Lost, app+".securityContext.appArmorProfile"), twin: inapplicable(result.Excluded),
	},
	{
		name: "it does so in whichever check",
		tell: func(s *story) {
			s.withOwn([]string{appArmor}).
				begin(controller,
					either(s, "",
						"unsupported: [{field: pod.spec.securityContext.appArmorProfile, reason: why}]")).batch(own).handle(dropAppArmor)
		},
		ask: own, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "what the server manages is no loss",
		tell: func(s *story) {
			s.start(controller).enrol(record.Fixture{}).
				baseline(set("metadata.generation", 1), set("status.replicas", 1)).
				handle(drop("metadata.generation"), drop("status"))
		},
		ask: plain, want: passes,
	},
	{
		name: "and no proof",
		tell: func(s *story) {
			s.start(controller, "- metadata.annotations").control().put(set(`metadata.annotations["deployment.kubernetes.io/revision"]`, "2")).settle()
		},
		ask: plain, want: neverActed,
	},
	{
		name: "a Service that is made anew must stay headless",
		tell: func(s *story) {
			batch := s.begin(serviceController).enrol(record.Fixture{}, "preserve.service-headless").
				baseline(set("metadata.uid", "1"))
			batch.toolDeletes().post(done, set("metadata.uid", "2"), s.fault(set("spec.clusterIP", "10.0.0.9"))).settle()
		},
		ask: "preserve.service-headless", want: fails(result.Changed, "spec.clusterIP"), twin: passes,
	},
	{
		name: "a webhook is not blamed for what the server does without it",
		tell: func(s *story) {
			batch := s.withOwn(nil, set(pod+".hostNetwork", false)).begin(webhook).enrol(record.Fixture{}, own).
				baseline(drop(pod + ".hostNetwork"))
			batch.step(record.Step{Action: record.Write}, func() {
				batch.call(allowWith(addDone))
				batch.stored(done, drop(pod+".hostNetwork"))
			}).triggered().settle()
		},
		ask: own, want: passes,
	},
	{
		name: "an expectation is held against the check whose container lacks it",
		tell: func(s *story) {
			s.start(controller, `expect: [{path: "pod.spec.containers[*].workingDir"}]`).control().handle(set(app+".workingDir", "/"))
			s.batch("preserve.grpc-probe-service").handle(set(either(s, app, pod+".containers[*]")+".workingDir", "/"))
		},
		ask:  "preserve.grpc-probe-service",
		want: fails(result.Unmet, pod+".containers[name=grpc-service].workingDir"),
		twin: passes,
	},
	{
		name: "an expectation of the pod is held against the child",
		tell: func(s *story) {
			s.start(operator, "expect: [{path: pod.spec.hostname, absent: true}]").control().
				handle(s.fault(set(pod+".hostname", "h")))
		},
		ask: plain, want: fails(result.Unmet, pod+".hostname"), twin: passes,
	},
}
