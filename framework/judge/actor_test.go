package judge_test

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestWhoMadeAChange(t *testing.T) { judgeRows(t, actorRows) }

const (
	addAgain    = `{op: add, path: /metadata/annotations, value: {done: again}}`
	sleepIn     = "/spec/template/spec/containers/0/lifecycle/preStop/sleep"
	sidecarFlag = initContainers + "/0/restartPolicy"
)

// execStep is a program of the profile's that makes these changes.
func (o *object) execStep(name string, changes ...change) *object {
	return o.step(record.Step{Action: record.Write, Name: name, Opaque: true}, func() { o.stored(changes...) })
}

var actorRows = []row{
	{
		name: "the owner's edit is not the tool's, although its webhook saw it pass",
		tell: func(s *story) {
			undo := "{op: replace, path: " + sleepIn + "/seconds, value: 20}"
			s.begin(webhook).batch(sleep).handle().ownerEditsThroughWebhook(seconds, int64(7), either(s, undo, addAgain))
		},
		ask: sleep, want: fails(result.Changed, seconds).in(result.Edited).by("stale-copy", ""), twin: passes,
	},
	{
		name: "nor is it if that webhook is an operator's",
		tell: func(s *story) {
			undo := "{op: replace, path: " + sleepIn + "/seconds, value: 20}"
			s.begin(operator).batch(sleep).handle().ownerEditsThroughWebhook(seconds, int64(7), either(s, undo, addAgain))
		},
		ask: sleep, want: fails(result.Changed, seconds).in(result.Edited), twin: passes,
	},
	{
		name: "what a CRD prunes is not the doing of the webhook that comes after it",
		tell: func(s *story) {
			batch := s.begin(operator).batch(sidecar)
			batch.step(record.Step{Action: record.Write}, func() {
				batch.content = changed(batch.content, set("kind", "Widget"), s.fault(dropSidecar))
				batch.passWebhook(either(s, addDone, "{op: remove, path: "+sidecarFlag+"}"))
			})
		},
		ask:  sidecar,
		want: lostSidecar.by("crd-schema", "Regenerate"),
		twin: lostSidecar.by("webhook-typed-diff", "typed object"),
	},
	{
		name: "a new field that vanishes during an exec step is nobody's proof",
		tell: func(s *story) {
			s.begin(controller).batch(appArmor).execStep("trigger: toolctl restart", again, s.fault(dropAppArmor)).handle()
		},
		ask: appArmor, want: unsure(result.Disturbed).doneBy(result.ByProfile).saying("toolctl restart"), twin: passes,
	},
	{
		name: "unless the step names that field",
		tell: func(s *story) {
			s.begin(controller).batch(appArmor).
				execStep("trigger: toolctl unset "+either(s, "other", "appArmorProfile"), dropAppArmor).handle()
		},
		ask: appArmor, want: unsure(result.Disturbed), twin: inapplicable(result.Owned),
	},
	{
		name: "a tool may delete what opted in, and the revisions before that are judged",
		tell: func(s *story) {
			s.begin(controller, optIn).batch(sidecar).put(done, s.fault(dropSidecar)).toolDeletes()
		},
		ask: sidecar, want: lostSidecar, twin: passes,
	},
	{
		name: "a child in another namespace is a child",
		tell: func(s *story) {
			s.start(controller, `children: [{kind: Deployment, name: "${case}"}]`)
			for _, o := range []*object{s.control(), s.batch(sidecar)} {
				o.copyElsewhere().post(s.fault(dropSidecar))
				o.settle()
			}
		},
		ask: sidecar, want: lostSidecar.by("copy-to-child", ""), twin: passes,
	},
	{
		name: "and one that the profile does not list is a copy",
		tell: func(s *story) { s.begin(controller).batch(sidecar).handle().copyElsewhere().post(s.fault(dropSidecar)) },
		ask:  sidecar, want: lostSidecar.by("copy-to-child", ""), twin: passes,
	},
	{
		name: "one marker is enough to tell a copy",
		tell: func(s *story) {
			batch := s.begin(controller).batch(sidecar).handle()
			batch.makeChild("other", dropSidecar, drop(pod+".nodeSelector"), either(s, unchanged, drop(pod+".containers[*].env")))
		},
		ask: sidecar, want: lostSidecar, twin: passes,
	},
	{
		name: "a filter's change of the namespace counts, although kubeskew resets that",
		tell: func(s *story) {
			control := s.start(filter, either(s, "", "- metadata.namespace")).control()
			document := changed(control.content, s.fault(done), set("metadata.namespace", "production"))
			control.prints(document).applied(document, set("metadata.namespace", namespace)).settle()
		},
		ask: plain, want: fails(result.Changed, "metadata.namespace"), twin: passes,
	},
}
