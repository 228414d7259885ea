package judge_test

import (
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An object is a story's fixture, a child, or any other. Its methods tell what happens to it next.
type object struct {
	s         *story
	fixture   *record.Fixture
	namespace string
	name      string
	resource  schema.GroupVersionResource
	// content is what the server stores, or is about to be sent.
	content record.JSON
	child   *object
}

// The server's answers.
var (
	invalid  = invalidAt("spec.template.spec.containers[0].lifecycle.preStop")
	conflict = &metav1.Status{Code: http.StatusConflict, Reason: metav1.StatusReasonConflict,
		Message: "the object has been modified"}
	callFailed = &metav1.Status{Code: http.StatusInternalServerError, Message: "failed calling webhook"}
	forbidden  = &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: `deployments.apps "d" is forbidden: User "tool" cannot update resource`}
)

func invalidAt(field string) *metav1.Status {
	return &metav1.Status{
		Code: http.StatusUnprocessableEntity, Reason: metav1.StatusReasonInvalid, Message: field + ": Required value",
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Field: field}}},
	}
}

func failureOf(status *metav1.Status) record.Failure {
	return record.Failure{Error: status.Message, Status: status}
}

// What the server and other people do.

func (o *object) version() string { return record.MetaOf(o.content).ResourceVersion }

// stored makes a new revision. On its own, that is the doing of someone else.
func (o *object) stored(changes ...change) *object {
	o.s.version++
	o.content = changed(o.content, append(changes, set("metadata.resourceVersion", fmt.Sprint(o.s.version)))...)
	o.s.add(record.Event{Revision: &record.Revision{Resource: o.resource, Meta: record.MetaOf(o.content), Object: o.content}})
	return o
}

func (o *object) removed() *object {
	o.stored()
	o.s.recording.Events[o.s.position()-1].Revision.Object = nil
	return o
}

// What kubeskew does.

func (o *object) mark(state record.FixtureState, detail string) *object {
	o.s.add(record.Event{Mark: &record.Mark{Fixture: o.name, State: state, Detail: detail}})
	return o
}

func (o *object) triggered() *object { return o.mark(record.Triggered, "") }

func (o *object) settle() *object { return o.mark(record.Settled, "") }

func (o *object) enter(situation result.Situation) *object {
	return o.mark(record.Entered, string(situation))
}

func (o *object) overdue() { o.mark(record.Overdue, "") }

// step records a step of ours, after whatever happens during it.
func (o *object) step(step record.Step, during ...func()) *object {
	step.Fixture, step.Began = o.name, o.s.position()
	before := o.version()
	for _, do := range during {
		do()
	}
	if o.version() != before {
		step.Version = o.version()
	}
	if step.Error == "" && (step.Action == record.Baseline || step.Action == record.ApplyOutput) && step.Stored == nil {
		step.Stored = o.content
	}
	o.s.add(record.Event{Step: &step})
	return o
}

// baseline takes the changes that the server makes by itself.
func (o *object) baseline(byServer ...change) *object {
	if o.s.job.Profile.Type != profile.Controller && o.fixture.Situation != result.Bystander {
		return o.step(record.Step{Action: record.Baseline, Stored: changed(o.content, byServer...)})
	}
	return o.step(record.Step{Action: record.Baseline}, func() { o.stored(byServer...) }).triggered()
}

// profilePatches is a patch step of the profile's.
func (o *object) profilePatches(merge string) *object {
	patch := record.Request{Verb: "patch", PatchType: types.MergePatchType, Body: record.ToJSON(fromYAML(merge))}
	return o.step(record.Step{Action: record.Write, Asked: patch.Body}, func() { o.stored(o.replayed(patch)) })
}

// ownerSets enters the situation "edited" with a new value, or with nil to remove the field.
func (o *object) ownerSets(text string, value any) *object {
	return o.enter(result.Edited).ownerEdits(text, value)
}

func (o *object) ownerEdits(text string, value any) *object {
	path := fieldpath.MustParse(text)
	edit, c := fixtures.Edit{Path: path, From: fieldpath.Get(o.content.Object(), path), To: value}, set(text, value)
	if value == nil {
		edit.Removes, c = path, drop(text)
	}
	return o.step(record.Step{Action: record.Write, Edits: []fixtures.Edit{edit}}, func() { o.stored(c) })
}

func (o *object) ownerRemovesOptIn() *object {
	return o.enter(result.OptInRemoved).ownerEdits("metadata.labels.tool", nil)
}

// managerAdds is another field manager's write to the fixture, or to an object around it.
func (o *object) managerAdds(to *object, changes ...change) {
	step := record.Step{Fixture: o.name, Action: record.Stage, Began: o.s.position(),
		Asked: changed(record.JSON("{}"), changes...)}
	step.Version = to.stored(changes...).version()
	o.s.add(record.Event{Step: &step})
}

// debug adds an ephemeral container to a Pod, through a webhook that answers with these operations.
func (o *object) debug(name string, operations ...string) {
	const list = "spec.ephemeralContainers"
	container := fixtures.DebugContainer(name, o.s.job.Server())
	asked := changed(record.JSON("{}"), set(list, []any{container}))
	o.step(record.Step{Action: record.Stage, Asked: asked}, func() {
		o.content = changed(o.content, appendTo(list, container))
		o.passWebhook(operations...)
	})
}

// ownerDeletes leaves an object with a finalizer waiting.
func (o *object) ownerDeletes() *object {
	o.enter(result.Deleted).step(record.Step{Action: record.Write})
	if len(record.MetaOf(o.content).Finalizers) == 0 {
		return o.removed()
	}
	return o.stored(set("metadata.deletionTimestamp", "2025-01-01T00:00:00Z"))
}

// What any type of tool does.

// handle has the tool do its job in its usual way, with these changes on the side, and lets the fixture settle.
func (o *object) handle(changes ...change) *object {
	withJob := append([]change{done}, changes...)
	switch tool := o.s.job.Profile; {
	case tool.Type == profile.Controller:
		o.put(withJob...)
	case tool.Type == profile.Filter:
		o.output(withJob...)
	case tool.Type == profile.Deployer:
		o.install(changes...)
	case tool.Type == profile.Operator:
		o.createResource().makeChild(o.name, changes...)
	case tool.Webhook.Validating:
		o.admit()
	default:
		o.admit(addDone)
	}
	return o.settle()
}

// What a client of the server does.

func (o *object) request(verb string, patchType types.PatchType, body record.JSON) record.Request {
	request := record.Request{
		Method: map[string]string{"create": "POST", "update": "PUT", "patch": "PATCH",
			"delete": "DELETE"}[verb], Verb: verb, PatchType: patchType,
		URL: "/" + o.resource.Resource + "/" + o.name, Resource: o.resource, Namespace: o.namespace, Name: o.name, Code: http.StatusOK,
	}
	request.SetBody(body)
	return request
}

func (o *object) update(changes ...change) record.Request {
	return o.request("update", "", changed(o.content, changes...))
}

func (o *object) replayed(request record.Request) change {
	wanted, err := replay.Request(o.content.Object(), &request, o.listKeys)
	o.s.must(err)
	return replaceWith(wanted)
}

func (o *object) listKeys(path fieldpath.Path) []string {
	if o.fixture == nil {
		return nil
	}
	return o.fixture.ListKeys[path.Generic().String()]
}

func replaceWith(wanted map[string]any) change {
	return func(object map[string]any) {
		clear(object)
		for name, value := range wanted {
			object[name] = value
		}
		plant.Strip(object)
	}
}

// accept stores a write, with the server's own changes. One that changes nothing makes no revision.
func (o *object) accept(request record.Request, byServer ...change) *object {
	changes := append([]change{o.replayed(request)}, byServer...)
	if request.Verb != "create" && changed(o.content, changes...).String() == o.content.String() {
		request.ResourceVersion = o.version()
		o.s.request(request)
		return o
	}
	request.ResourceVersion = fmt.Sprint(o.s.version + 1)
	o.s.request(request)
	return o.stored(changes...)
}

func (o *object) reject(request record.Request, status *metav1.Status) *object {
	request.Code, request.Status = int(status.Code), status
	o.s.request(request)
	return o
}

func (o *object) put(changes ...change) *object { return o.accept(o.update(changes...)) }

func (o *object) putRejected(status *metav1.Status, changes ...change) *object {
	return o.reject(o.update(changes...), status)
}

func (o *object) patch(patchType types.PatchType, body string) *object {
	return o.accept(o.request("patch", patchType, record.ToJSON(fromYAML(body))))
}

func (o *object) post(changes ...change) *object {
	request := o.request("create", "", changed(o.content, changes...))
	request.Code = http.StatusCreated
	return o.accept(request)
}

func (o *object) toolDeletes() *object {
	o.s.request(o.request("delete", "", nil))
	return o.removed()
}

// toolDeletesAll asks to delete every object of this one's resource that the query selects.
func (o *object) toolDeletesAll(query string) *object {
	request := o.request("delete", "", nil)
	request.Verb, request.Name, request.URL = "deletecollection", "", "/"+o.resource.Resource+"?"+query
	o.s.request(request)
	return o
}

// release removes the last finalizer. The server answers with the version that was there, and the watch shows only the deletion.
func (o *object) release() *object {
	request := o.update(noFinalizer)
	request.ResourceVersion = o.version()
	o.s.request(request)
	return o.removed()
}

func onStatus(request record.Request) record.Request {
	request.Subresource = "status"
	return request
}

func asDryRun(request record.Request) record.Request {
	request.DryRun = true
	return request
}

// copyFor is a Deployment that the fixture owns, with its spec.
func (o *object) copyFor(name string) *object {
	child, owner := o.s.other("Deployment", name), map[string]any{"kind": o.fixture.Kind, "name": o.name, "uid": "1"}
	child.content = changed(child.content, set("spec", o.content.Object()["spec"]), set("metadata.ownerReferences", []any{owner}))
	return child
}

// copyElsewhere is a Deployment with the fixture's name and spec, in another namespace.
func (o *object) copyElsewhere() *object {
	copied := o.copyFor(o.name)
	copied.namespace = "elsewhere"
	copied.content = changed(copied.content, set("metadata.namespace", copied.namespace), drop("metadata.ownerReferences"))
	return copied
}

func (o *object) makeChild(name string, changes ...change) {
	o.child = o.copyFor(name).post(changes...)
}

// createResource creates an operator's custom resource, less what its CRD prunes.
func (o *object) createResource(pruned ...change) *object {
	return o.step(record.Step{Action: record.Write}, func() { o.stored(append(pruned, set("kind", "Widget"))...) }).triggered()
}

// What a deployer does.

func (o *object) runOn(manifest record.JSON, edits []fixtures.Edit, failure record.Failure, write func()) *object {
	step := record.Step{Fixture: o.name, Action: record.RunTool, Began: o.s.position(), Manifest: manifest,
		Wanted: manifest, Edits: edits, Failure: failure}
	if write(); failure.Error == "" {
		step.Stored = o.content
	}
	o.s.add(record.Event{Step: &step})
	return o
}

func (o *object) install(changes ...change) *object {
	return o.runOn(o.fixture.Manifest, nil, record.Failure{}, func() { o.post(changes...) }).triggered()
}

// upgrade is run on the manifest with another value, or with nil without it. The tool makes these changes, or fails with a complaint.
func (o *object) upgrade(text string, value any, complaint string, changes ...change) *object {
	path := fieldpath.MustParse(text)
	edit := fixtures.Edit{Path: path, From: fieldpath.Get(o.fixture.Manifest.Object(), path), To: value}
	manifest := changed(o.fixture.Manifest, set(text, value))
	if value == nil {
		edit.Removes, manifest = path, changed(o.fixture.Manifest, drop(text))
	}
	return o.runOn(manifest, []fixtures.Edit{edit}, record.Failure{Error: complaint, Exited: complaint != ""}, func() {
		if complaint == "" {
			o.put(changes...)
		}
	})
}

// What a webhook does.

const addDone = `{op: add, path: /metadata/annotations, value: {done: "yes"}}`

func (o *object) call(answer record.Admission) *record.Admission {
	answer.Webhook, answer.Operation, answer.Validating = "tool.example.com", strings.ToUpper(o.fixture.Family.Operation), o.fixture.Validated
	answer.Resource, answer.Namespace, answer.Name, answer.Object = o.resource, namespace, o.name, o.shown()
	o.s.add(record.Event{Admission: &answer})
	return &answer
}

func (o *object) shown() record.JSON {
	if o.s.plantsFields {
		return changed(o.content, planted)
	}
	return o.content
}

func planted(object map[string]any) { plant.Into(object) }

func allowWith(operations ...string) record.Admission {
	if len(operations) == 0 {
		return record.Admission{Allowed: true}
	}
	return record.Admission{Allowed: true, Patch: record.ToJSON(fromYAML("[" + strings.Join(operations, ",") + "]"))}
}

// admit sends the object through the webhook, which answers with these operations of a JSON patch.
func (o *object) admit(operations ...string) *object {
	return o.step(record.Step{Action: record.Write}, func() { o.passWebhook(operations...) }).triggered()
}

func (o *object) passWebhook(operations ...string) {
	answer := o.call(allowWith(operations...))
	wanted := answer.Object.Object()
	if answer.Patches() {
		var err error
		wanted, err = replay.JSONPatch(wanted, answer.Patch)
		o.s.must(err)
	}
	o.stored(replaceWith(wanted))
}

// ownerEditsThroughWebhook is ownerSets, with a webhook that answers with these operations.
func (o *object) ownerEditsThroughWebhook(text string, value any, operations ...string) {
	path := fieldpath.MustParse(text)
	edit := fixtures.Edit{Path: path, From: fieldpath.Get(o.content.Object(), path), To: value}
	o.enter(result.Edited).step(record.Step{Action: record.Write, Edits: []fixtures.Edit{edit}}, func() {
		o.content = changed(o.content, set(text, value))
		o.passWebhook(operations...)
	})
}

// admissionFails is a write of ours that the server refuses after this answer of the webhook.
func (o *object) admissionFails(answer record.Admission, status *metav1.Status) *object {
	return o.step(record.Step{Action: record.Write, Failure: failureOf(status)}, func() { o.call(answer) })
}

func (o *object) deny(message string) *object {
	status := &metav1.Status{Code: http.StatusBadRequest, Message: `admission webhook "tool.example.com" denied the request: ` + message}
	return o.admissionFails(record.Admission{Message: message}, status)
}

// What a filter does.

func (o *object) filtered(output record.Output) *object {
	output.Fixtures = []string{o.name}
	o.s.add(record.Event{Output: &output})
	return o
}

func (o *object) prints(documents ...record.JSON) *object {
	return o.filtered(record.Output{Documents: documents})
}

// applied creates the filter's output, with the server's own changes.
func (o *object) applied(document record.JSON, byServer ...change) *object {
	return o.step(record.Step{Action: record.ApplyOutput, Stored: changed(document, append(byServer, unplanted)...)}).triggered()
}

func unplanted(object map[string]any) { plant.Strip(object) }

func (o *object) output(changes ...change) *object {
	document := changed(o.shown(), changes...)
	return o.prints(document).applied(document)
}
