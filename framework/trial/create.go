package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

// create runs the given steps, learns what the server stores without the tool, and puts the fixture in the tool's way.
func (s *Session) create(ctx context.Context, sub *subject) error {
	if sub.toolType == profile.Webhook {
		if finding := s.unreached(sub); finding != nil {
			return finding
		}
	}
	for _, step := range sub.scenario.Given {
		if err := s.step(ctx, sub, step); err != nil {
			return fmt.Errorf("given: %w", err)
		}
	}

	updates := sub.toolType == profile.Webhook && sub.Operation == plan.Update
	undisturbed := len(s.rig.webhooks) == 0 && sub.toolType == profile.Controller
	baseline, err := s.storeWithoutTool(ctx, sub, !updates && !undisturbed)
	switch {
	case err != nil:
		return err
	case undisturbed:
		sub.ours(baseline, nil)
		sub.vars["fixture"] = baseline.Object
		return nil
	case updates:
		sub.ours(baseline, nil)
		return s.updateThroughWebhook(ctx, sub)
	case sub.toolType == profile.Filter:
		return s.filter(ctx, sub)
	}

	err = s.ownWrite(ctx, sub, func(api dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return api.Create(ctx, sub.object, metav1.CreateOptions{})
	})
	if err == nil && sub.updatesResource() {
		return s.updateResource(ctx, sub)
	}
	return err
}

// unreached tells why the server will not show this subject to the webhook, or returns nil.
func (s *Session) unreached(sub *subject) *Finding {
	if len(s.rig.webhooks) == 0 {
		return inconclusive(result.NeverActed, "the tool has no webhook: give webhook.path, or put its configuration in setup")
	}
	reach := hooks.ReachOf(s.rig.webhooks, hooks.Request{
		Resource: sub.resource, Operation: admission.OperationType(strings.ToUpper(sub.Operation)),
		Labels: sub.object.GetLabels(), NamespaceLabels: s.rig.namespaceLabels,
	})
	sub.change(func() { sub.mayGoUncalled = reach == hooks.Perhaps && sub.OptedOut })
	switch {
	case reach == hooks.NoRule:
		return notApplicable(result.NotSelected, "no rule of the tool's webhooks names %s on %s", strings.ToUpper(sub.Operation), sub.resource.Resource)
	case reach == hooks.Unselected && sub.OptedOut:
		return notApplicable(result.NotSelected, "the webhook's selectors leave out an object that did not opt in")
	case reach == hooks.Unselected:
		return inconclusive(result.NeverActed, "the webhook's selectors leave the fixture out: add its labels to optIn, or label the Namespace ${namespace} in setup")
	}
	return nil
}

func (s *Session) api(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return s.lab.dynamic.Resource(resource).Namespace(s.lab.namespace)
}

func (s *Session) withSlot(do func()) {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	do()
}

// storeWithoutTool sets the subject's baseline, and reads every field back from it.
func (s *Session) storeWithoutTool(ctx context.Context, sub *subject, dryRun bool) (stored *unstructured.Unstructured, err error) {
	object, options := sub.fixture.Object, metav1.CreateOptions{}
	if len(s.rig.webhooks) > 0 {
		object = object.DeepCopy()
		fieldpath.Set(object.Object, bypassPath, "true")
	}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	s.withSlot(func() { stored, err = s.api(sub.kind.GVR).Create(ctx, object, options) })
	if status := statusOf(err); status != nil {
		return nil, s.refusedWithoutTool(sub, status)
	} else if err != nil {
		return nil, err
	}
	unstructured.RemoveNestedField(stored.Object, "metadata", "managedFields")
	unstored := sub.readBack(stored.Object)
	sub.change(func() { sub.baseline, sub.unstored = stored.Object, unstored })
	return stored, nil
}

func (s *Session) refusedWithoutTool(sub *subject, status *metav1.Status) error {
	if sub.isOwn() && status.Code == http.StatusUnprocessableEntity {
		for _, path := range sub.fixture.Parts[0].Fields {
			if field, _ := sub.kind.Field(path); !field.StoredOn(s.job.Version.Minor, s.job.Server().Gated) {
				return notApplicable(result.ServerLacksField, "this server lacks %s, and refuses the object: %s", path, status.Message)
			}
		}
	}
	message := "the server refused the fixture itself, which is no fault of the tool: " + status.Message
	if strings.Contains(status.Message, "PodSecurity") {
		message += "\nThe cluster enforces Pod Security. To test this, label the Namespace ${namespace} pod-security.kubernetes.io/enforce: privileged in setup."
	}
	return &Refusal{Reason: result.NotStored, Message: message, Blameless: true, status: status}
}

// readBack lists, by check, the values that the server did not store as sent.
func (s *subject) readBack(stored map[string]any) map[*fixtures.Check][]string {
	unstored := map[*fixtures.Check][]string{}
	if s.isOwn() {
		return unstored // what the server makes of a user's manifest is what must survive
	}
	for _, whole := range diff.Objects(s.fixture.Object.Object, stored, s.kind.ListKeys) {
		if whole.Type == diff.Added {
			continue
		}
		for _, leaf := range whole.Leaves(s.kind.ListKeys) {
			for _, part := range s.partsAt(leaf.Path) {
				unstored[part.Check] = append(unstored[part.Check], whole.Path.String())
			}
		}
	}
	// The profile's own optIn or set may have overwritten a field.
	for _, part := range s.fixture.Parts {
		for _, field := range part.Fields {
			if fieldpath.Get(stored, field) == nil {
				unstored[part.Check] = append(unstored[part.Check], field.String())
			}
		}
	}
	return unstored
}

// updateThroughWebhook drops the bypass label, which is an update that every kind allows.
func (s *Session) updateThroughWebhook(ctx context.Context, sub *subject) error {
	patch := map[string]any{}
	fieldpath.Set(patch, bypassPath, nil)
	return s.patch(ctx, sub, types.MergePatchType, patch)
}

// updatedTag is the change by which an operator's update shows in its child.
const updatedTag = ":kubeskew-update"

func (s *Session) updateResource(ctx context.Context, sub *subject) error {
	madeChild := func(w *write) bool { return w.child != nil && succeeded(&w.Request) }
	if err := sub.await(ctx, func() bool { return slices.ContainsFunc(sub.writes, madeChild) }); err != nil {
		return err
	}
	s.advance()

	image := fieldpath.Path{fieldpath.Field("containers"), fieldpath.Index(0), fieldpath.Field("image")}
	const updated = "registry.k8s.io/pause" + updatedTag
	first := fieldpath.Find(sub.fixture.Object.Object, podSpecOf(sub.kind).With(image...), sub.kind.ListKeys)
	sub.change(func() {
		for _, match := range first {
			sub.asked[match.Path.String()] = []any{updated}
		}
	})
	pointer := ""
	for _, step := range sub.resourcePodSpec.With(image...) {
		if step.Kind == fieldpath.IndexStep {
			step.Name = fmt.Sprint(step.Index)
		}
		pointer += "/" + step.Name
	}
	return s.patch(ctx, sub, types.JSONPatchType, []map[string]string{{"op": "replace", "path": pointer, "value": updated}})
}

func (s *Session) patch(ctx context.Context, sub *subject, kind types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return s.ownWrite(ctx, sub, func(api dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return api.Patch(ctx, sub.name, kind, body, metav1.PatchOptions{})
	})
}
