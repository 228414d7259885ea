package timeline

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Kubernetes' controllers make ReplicaSets and Pods from a workload's template. Those are the controlled objects.

// controllingWorkload is the workload that an object names as its controller.
// Only a profile that asks for controllers has their objects judged, even on a cluster that runs its own.
func (l *Log) controllingWorkload(meta record.Meta) (key objectKey, isControlled bool) {
	owner := metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: meta.OwnerReferences})
	if owner == nil || !l.job.Profile.Controllers {
		return key, false
	}
	kind, _ := fixtures.KindNamed(owner.Kind)
	hasTemplate := len(kind.PodPath) > 0 && kind.GVK.GroupVersion().String() == owner.APIVersion
	return objectKey{kind.GVR.GroupResource(), meta.Namespace, owner.Name}, hasTemplate
}

// sourceOf finds the fixture, child or copy from whose template controllers made an object. It is nil for any other object.
func (f *fixtureLog) sourceOf(object *objectLog) (source *objectLog) {
	// A CronJob's Pods and a Deployment's are two steps away. The limit also ends a cycle of owners.
	const mostSteps = 2
	for range mostSteps {
		if object.controller == nil || !object.isUnlisted() || !object.kind.HasPod || object.wasCreatedByTool() {
			break
		}
		owner := f.log.objects[*object.controller]
		if f.log.fixtureAt(*object.controller) == f {
			owner = f.self
		}
		if owner == nil || owner.fixture != f {
			break
		}
		source, object = owner, owner
	}
	return source
}

// controlledTarget describes an object that controllers made from a source. It holds what the source's pod template does.
func (f *fixtureLog) controlledTarget(object *objectLog, source *Target, template fixtures.Kind) *Target {
	target := &Target{
		Role: Controlled, Resource: object.resource, Name: object.name,
		Kind: object.kind, ViewKind: f.kind, Source: source,
	}
	for _, part := range podParts {
		inFixture, _ := f.kind.Resolve(part)
		inObject, _ := object.kind.Resolve(part)
		target.viewed = append(target.viewed, profile.Place{From: inFixture, To: inObject})
	}
	if source.Role == TheFixture {
		target.Parts = target.viewed
		return target
	}
	for _, part := range source.Parts {
		if to, isInTemplate := part.To.Rebase(template.PodPath, object.kind.PodPath); isInTemplate {
			target.Parts = append(target.Parts, profile.Place{From: part.From, To: to})
		} else if template.PodPath.HasPrefix(part.To) {
			target.Parts = append(target.Parts, target.viewed...)
		}
	}
	target.viewed = slices.Concat(target.viewed, target.Parts)
	return target
}

// podParts are what a Pod takes from a template.
var podParts = []fieldpath.Path{
	fieldpath.MustParse("pod.metadata.labels"), fieldpath.MustParse("pod.metadata.annotations"), fieldpath.MustParse("pod.spec"),
}

// writesToControlled begins with the controller's create, whose changes show what did not get from the fixture to the object.
func (f *fixtureLog) writesToControlled(fixture *Fixture, object, source *objectLog) []*Write {
	from := fixture.Self
	if !source.isFixture() {
		from, _ = f.targetAround(fixture, source)
	}
	h := &history{log: f.log, object: object, target: otherTarget(object)}
	if from.Role == Other || !f.kind.HasPod {
		return h.writes()
	}
	template, _ := fixtures.KindOf(source.resource.GroupResource())
	h.target = f.controlledTarget(object, from, template)
	h.expected = h.target.partsOf(fixture.Baseline)

	writes := h.writes()
	for _, made := range object.calls {
		if write := h.answerToController(made); write != nil {
			writes = append(writes, write)
		}
	}
	return writes
}

// answerToController is a webhook's patch or denial of a write that neither kubeskew nor the tool sent, or else nil.
// It is compared with what the webhook was shown, since a Pod has no name yet by which to find its revision.
func (h *history) answerToController(made call) *Write {
	isForToolsRequest := slices.ContainsFunc(h.object.requests, func(sent request) bool {
		return sent.Began <= made.at && made.at < sent.at
	})
	isStopped := made.stopsTheWrite()
	if isForToolsRequest || made.Object == nil || !isStopped && !made.Patches() {
		return nil
	}
	shown := firstShown([]*record.Admission{made.Admission})
	write := &Write{
		Actor: Tool, Channel: WebhookAnswer, Target: h.target, Position: made.at,
		Expected: h.target.View(shown), Before: shown, Calls: []*record.Admission{made.Admission},
	}
	if isStopped {
		write.Rejection = rejectionByWebhook(made.Admission)
		return write
	}
	patch := func() Object {
		patched, _ := replay.JSONPatch(made.Object.Object(), made.Patch)
		return patched
	}
	write.requested, write.Stored = sync.OnceValue(patch), patch()
	if write.Stored == nil {
		write.Rejection = &Rejection{Reason: result.Rejected, Message: "the patch of the webhook " + made.Webhook + " does not apply"}
	}
	plant.Strip(write.Stored)
	return write
}

// stopsTheWrite is false for a call that timed out, which may be a slow machine.
func (c call) stopsTheWrite() bool {
	return isDenial(c.Admission) || hasFailed(c.Admission) && c.Answered
}

// isHandledThroughPods says that the tool has written to the Pods of the family's control, and never to that workload.
// Only then is a write to a Pod its job. Otherwise it might skip a workload unnoticed.
func (f *fixtureLog) isHandledThroughPods() bool {
	control := f.log.controls[f.Family]
	if control == nil || len(control.toolRequests()) > 0 || slices.ContainsFunc(control.self.calls, call.Patches) {
		return false
	}
	return control.toolWroteToControlled() || slices.ContainsFunc(control.controlledCalls(), call.Patches)
}

// IsHandledThroughPods tells the driver that a fixture is owed nothing if it gets no Pods.
func (l *Log) IsHandledThroughPods(name string) bool { return l.byName[name].isHandledThroughPods() }

func (f *fixtureLog) toolWroteToControlled() bool {
	return slices.ContainsFunc(f.related, func(object *objectLog) bool { return len(object.requests) > 0 && f.sourceOf(object) != nil })
}

// controlledCalls are those about the objects that controllers made for the fixture.
func (f *fixtureLog) controlledCalls() (calls []call) {
	for _, object := range f.related {
		if len(object.calls) > 0 && f.sourceOf(object) != nil {
			calls = append(calls, object.calls...)
		}
	}
	return calls
}
