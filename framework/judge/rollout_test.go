package judge_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestPodsAndReplicaSetsAreJudgedLikeTheirFixture(t *testing.T) { judgeRows(t, controlledRows) }

func TestRolloutCompletes(t *testing.T) { judgeRows(t, rolloutRows) }

const (
	controllers = "controllers: true\n"
	sleepInPod  = "spec.containers[*].lifecycle.preStop.sleep"
	labelPod    = `{op: add, path: /metadata/labels/seen, value: "yes"}`
	podRefusal  = `Pod "p" is invalid: spec.containers[0].lifecycle.preStop: Required value: must specify a handler type`
)

// withControllers begins a story on a cluster whose controllers run.
func (s *story) withControllers(profile string) *story {
	s.recording.HasControllers = true
	return s.start(controllers + profile)
}

// controlled is what a controller is about to make from this object's template.
func (o *object) controlled(kindName string) *object {
	source, _ := fixtures.KindOf(o.resource.GroupResource())
	kind, _ := fixtures.KindNamed(kindName)
	made := o.s.other(kindName, o.name+"-x")
	owner := map[string]any{"apiVersion": source.GVK.GroupVersion().String(), "kind": source.Name, "name": o.name, "controller": true}
	made.content = changed(made.content, set("metadata.ownerReferences", []any{owner}), func(object map[string]any) {
		for _, part := range []string{"spec", "metadata.labels"} {
			path := fieldpath.MustParse(part)
			fieldpath.Set(object, kind.PodPath.With(path...), fieldpath.Get(o.content.Object(), source.PodPath.With(path...)))
		}
	})
	return made
}

// nextPod is that of a Deployment's ReplicaSet. It is not in the cluster yet.
func (o *object) nextPod() *object { return o.controlled("ReplicaSet").stored().controlled("Pod") }

// askWebhook is the server's call for a Pod that has no name yet.
func (o *object) askWebhook(answer record.Admission) {
	answer.Webhook, answer.Operation, answer.Resource, answer.Namespace = "tool.example.com", "CREATE", o.resource, namespace
	answer.Object = changed(o.shown(), drop("metadata.name"), set("metadata.generateName", o.name+"-"))
	o.s.add(record.Event{Admission: &answer})
}

func (o *object) rolledOut() *object { return o.mark(record.RolledOut, "") }

// beginRollout has a control that rolls out, and gives the fixture beside it.
func (s *story) beginRollout(profile string) *object {
	control := s.withControllers(profile).control().handle()
	control.workload().nextPod().stored()
	control.rolledOut()
	return s.batch(sleep, grpcProbes)
}

func (o *object) workload() *object {
	if o.child != nil {
		return o.child
	}
	return o
}

var controlledRows = []row{
	{
		name: "a webhook's patch of a workload's Pod",
		tell: func(s *story) {
			s.withControllers(controller).control().handle()
			removal := "{op: remove, path: /spec/containers/0/lifecycle/preStop/sleep}"
			s.batch(sleep).handle().nextPod().askWebhook(allowWith(either(s, removal, labelPod)))
		},
		ask: sleep, want: fails(result.Lost, sleepPath).by("webhook-typed-diff", "").saying("in a Pod of the workload"), twin: passes,
	},
	{
		name: "and of the Pod of an operator's child",
		tell: func(s *story) {
			s.withControllers(operator).control().handle()
			removal := "{op: remove, path: /spec/initContainers/0/restartPolicy}"
			s.batch(sidecar).handle().child.nextPod().askWebhook(allowWith(either(s, removal, labelPod)))
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath), twin: passes,
	},
	{
		name: "an old field counts there too, unless the profile owns it",
		tell: func(s *story) {
			control := s.withControllers(controller + either(s, "", "- metadata.labels.app")).control().handle()
			control.nextPod().askWebhook(allowWith("{op: replace, path: /metadata/labels/app, value: other}"))
		},
		ask: plain, want: fails(result.Changed, "spec.template.metadata.labels.app"), twin: passes,
	},
	{
		name: "but not if the cluster has controllers that the profile did not ask for",
		tell: func(s *story) {
			s.recording.HasControllers = true
			control := s.start(either(s, controllers, "") + controller).control().handle()
			control.nextPod().askWebhook(allowWith("{op: replace, path: /metadata/labels/app, value: other}"))
		},
		ask: plain, want: fails(result.Changed, "spec.template.metadata.labels.app"), twin: passes,
	},
	{
		name: "a typed PUT of a ReplicaSet",
		tell: func(s *story) {
			s.withControllers(controller).control().handle()
			s.batch(sidecar).handle().controlled("ReplicaSet").stored().put(done, s.fault(dropSidecar))
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath).by("typed-put", ""), twin: passes,
	},
	{
		name: "a typed PUT of a Pod, which the server refuses",
		tell: func(s *story) {
			s.withControllers(controller).control().handle()
			made := s.batch(sleep).handle().nextPod().stored()
			if s.faulty {
				made.putRejected(invalidAt("spec"), done, drop(sleepInPod))
			} else {
				made.put(done)
			}
		},
		ask: sleep, want: fails(result.Rejected, sleepPath).by("typed-put", ""), twin: passes,
	},
	{
		name: "what a controller or the node does to a Pod is nobody's fault",
		tell: func(s *story) {
			s.withControllers(controller).control().handle()
			s.batch(sidecar).handle().nextPod().stored().stored(drop("spec.initContainers")).put(done)
		},
		ask: sidecar, want: passes,
	},
	{
		name: "a tool's job may be to edit the Pods alone",
		tell: func(s *story) {
			s.withControllers(controller)
			for _, workload := range []*object{s.control(), s.batch(sleep)} {
				made := workload.nextPod().stored()
				if !s.faulty {
					made.put(done)
				}
				workload.settle()
			}
		},
		ask: sleep, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "but one that edits the plain workload must edit this one too",
		tell: func(s *story) {
			s.withControllers(controller).control().handle().nextPod().stored().put(done)
			batch := s.batch(sleep)
			batch.nextPod().stored().put(done)
			batch.put(either(s, unchanged, done)).settle()
		},
		ask: sleep, want: unsure(result.NeverActed), twin: passes,
	},
	{
		name: "a denial of a Pod is a fault only if the plain fixture's Pod gets through",
		tell: func(s *story) {
			denial := record.Admission{Message: "no"}
			s.withControllers(controller).control().handle().nextPod().askWebhook(either(s, allowWith(), denial))
			s.batch(sleep).handle().nextPod().askWebhook(denial)
		},
		ask: sleep, want: fails(result.Blocked), twin: passes,
	},
	{
		name: "a planted field must survive in a Pod",
		tell: func(s *story) {
			s.plantsFields = true
			control := s.withControllers(controller).control()
			s.lists(control.resource, http.StatusOK)
			control.patch("application/merge-patch+json", "{metadata: {annotations: {done: again}}}").settle()
			control.nextPod().askWebhook(allowWith(either(s, "{op: remove, path: /spec/kubeskewFutureField}", labelPod)))
		},
		ask: judge.FuturePodSpec, want: warns(result.Lost), twin: passes,
	},
}

var rolloutRows = []row{
	{
		name: "the server accepts an emptied hook in the workload, and refuses it in a Pod",
		tell: func(s *story) {
			workload := s.beginRollout(controller).handle(s.fault(dropSleep))
			if s.faulty {
				workload.mark(record.PodRefused, podRefusal)
			} else {
				workload.nextPod().stored()
				workload.rolledOut()
			}
		},
		ask:  judge.RolloutCompletes,
		want: fails(result.Rejected).under(judge.PodRefused).by("typed-put", "").saying("must specify a handler type"),
		twin: passes,
	},
	{
		name: "a write that is rejected leaves nothing to roll out",
		tell: func(s *story) { s.beginRollout(controller).putRejected(invalid, done, dropSleep).settle() },
		ask:  judge.RolloutCompletes, want: fails(result.Rejected).under(judge.WriteRejected).by("typed-put", ""),
	},
	{
		name: "a rollout that completes without the hook",
		tell: func(s *story) {
			workload := s.beginRollout(operator).handle(s.fault(drop(pod + ".containers[*].lifecycle")))
			workload.child.nextPod().stored()
			workload.rolledOut()
		},
		ask: judge.RolloutCompletes, want: fails(result.Lost).by("copy-to-child", ""), twin: passes,
	},
	{
		name: "a Pod lacks the hook, although no write shows why",
		tell: func(s *story) {
			workload := s.beginRollout(controller + either(s, "", "- container.lifecycle.preStop.sleep")).handle()
			workload.nextPod().stored(drop(sleepInPod))
			workload.rolledOut()
		},
		ask: judge.RolloutCompletes, want: fails(result.Lost).under(judge.PodLacksField), twin: passes,
	},
	{
		name: "a hook that the server does not store proves nothing",
		tell: func(s *story) {
			s.withControllers(controller).control().handle().rolledOut().nextPod().stored()
			workload := s.enrol(record.Fixture{}, sleep, grpcProbes).baseline(s.fault(dropSleep)).handle()
			workload.nextPod().stored()
			workload.rolledOut()
		},
		ask: judge.RolloutCompletes, want: unsure(result.NotStored).under("not-stored"), twin: passes,
	},
	{
		name: "one that an exec step took out may not be the tool's fault",
		tell: func(s *story) {
			workload := s.beginRollout(controller).handle()
			workload.step(record.Step{Action: record.Write, Opaque: true, Name: "promote"}, func() { workload.stored(s.fault(dropSleep)) })
			workload.nextPod().stored()
			workload.rolledOut()
		},
		ask: judge.RolloutCompletes, want: unsure(result.Disturbed).under("lost-in-exec-step"), twin: passes,
	},
	{
		name: "a rollout that is only slow is no failure",
		tell: func(s *story) {
			s.beginRollout(controller).handle().mark(record.RolloutStalled, "0 of 1 Pods are available")
		},
		ask: judge.RolloutCompletes, want: unsure(result.NeverActed).under("rollout-stalled").saying("0 of 1"),
	},
	{
		name: "nor is a refusal that the plain fixture meets too",
		tell: func(s *story) {
			s.withControllers(controller).control().handle().mark(record.PodRefused, podRefusal)
			s.batch(sleep).handle().mark(record.PodRefused, podRefusal)
		},
		ask: judge.RolloutCompletes, want: unsure(result.NeverActed).under("rollout-stalled"),
	},
	{
		name: "a pass needs a Pod",
		tell: func(s *story) { s.beginRollout(controller).handle().rolledOut() },
		ask:  judge.RolloutCompletes, want: unsure(result.NeverActed).under("pods-missing"),
	},
	{
		name: "that is still there at the end",
		tell: func(s *story) {
			workload := s.beginRollout(controller).handle()
			made := workload.nextPod().stored()
			if s.faulty {
				made.removed()
			}
			workload.rolledOut()
		},
		ask: judge.RolloutCompletes, want: unsure(result.NeverActed).under("pods-missing"), twin: passes,
	},
	{
		name: "a plain workload that rolls out proves nothing of the hook and the probes",
		tell: func(s *story) {
			control := s.withControllers(controller).control().handle()
			control.nextPod().stored()
			control.rolledOut()
		},
		ask: judge.RolloutCompletes, want: inapplicable(result.NotTaken).under("nothing-to-roll-out"),
	},
	{
		name: "no Pod is needed if the plain fixture gets none either",
		tell: func(s *story) {
			s.withControllers(controller).control().handle().rolledOut()
			s.batch(sleep).handle().rolledOut()
		},
		ask: judge.RolloutCompletes, want: inapplicable(result.NotTaken).under("no-pods"),
	},
}

func TestAPodFixtureHasNoRollout(t *testing.T) {
	t.Parallel()
	s := newStory(t).about(controllers + "children: [{kind: Service}]\n" + podController)
	NewWithT(t).Expect(s.job.RolloutFamilies()).To(BeEmpty())
}

func TestASchedulingGateIsKeptFromAPodThatCannotBeUpdated(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	const gate = "preserve.scheduling-gates"
	batchesFor := func(profile string, minor int) [][]*fixtures.Check {
		s := newStory(t).about(profile)
		s.job.Version.Minor = minor
		return s.job.WithPodsThatStart([][]*fixtures.Check{s.checks([]string{sleep, gate, claims})})
	}
	g.Expect(batchesFor(controllers+controller, 31)).To(HaveExactElements(HaveLen(2), ConsistOf(HaveField("ID", gate))))
	g.Expect(batchesFor(controllers+controller, 32)).To(HaveLen(1))
	g.Expect(batchesFor(controller, 31)).To(HaveLen(1))
}

func TestAChildIsOwedTheUpdateThatTheControlsChildGot(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	s := newStory(t).withControllers(operator)
	control, workload := s.control().handle(), s.batch(sleep).handle()
	control.ownerEdits(image, "next")
	workload.ownerEdits(image, "next")
	g.Expect(s.log().ChildrenLackUpdate(workload.name)).To(BeFalse(), "some children are never updated")
	control.child.put(set(image, "next"))
	g.Expect(s.log().ChildrenLackUpdate(workload.name)).To(BeTrue())
	workload.child.put(set(image, "next"))
	g.Expect(s.log().ChildrenLackUpdate(workload.name)).To(BeFalse())
}

func TestAToolThatReadsPodsInVainIsToldOfControllers(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	pod, _ := fixtures.KindNamed("Pod")
	readInVain := func(s *story) []string {
		s.lists(pod.GVR, http.StatusOK)
		return s.hearing().ReadInVain()
	}
	g.Expect(readInVain(newStory(t).begin(controller))).To(ConsistOf("Pod"))
	g.Expect(readInVain(newStory(t).begin(podController))).To(BeEmpty(), "there were Pods")
	g.Expect(readInVain(newStory(t).begin(controllers+controller))).To(BeEmpty(), "the profile has the key")
	g.Expect(newStory(t).begin(controller).hearing().ReadInVain()).To(BeEmpty(), "it reads none")
}
