package audit

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// OptIn is the metadata that makes webhooks take an interest in a fixture.
type OptIn struct{ Labels, Annotations map[string]string }

// An attempt is one dry run of one fixture.
type attempt struct {
	kind     fixtures.Kind
	resource schema.GroupVersionResource
	checks   []*fixtures.Check
	fixture  fixtures.Fixture
	// labels are the object's as sent, and mutatedLabels as webhooks are known to leave them.
	labels        labels.Set
	mutatedLabels []labels.Set
	// stored is what the server would have stored, or else there is a refusal.
	stored  map[string]any
	refusal *refusal
}

func (a *auditor) prepare(kind fixtures.Kind, checks []*fixtures.Check, optIn OptIn) *attempt {
	fixture := fixtures.Build(kind, a.name, a.Namespace, checks)
	optIn.applyTo(kind, fixture.Object.Object)
	// A Pod with a projected token must name its account, and not every server has the plugin that fills that in.
	account := fieldpath.Fields("spec", "serviceAccountName")
	if kind.Name == "Pod" && fieldpath.Get(fixture.Object.Object, account) == nil {
		fieldpath.Set(fixture.Object.Object, account, "default")
	}
	return &attempt{kind: kind, resource: kind.GVR, checks: checks, fixture: fixture, labels: fixture.Object.GetLabels()}
}

// send makes one attempt. With no checks it sends the plain control.
func (a *auditor) send(ctx context.Context, kind fixtures.Kind, checks []*fixtures.Check, optIn OptIn) *attempt {
	sent := a.prepare(kind, checks, optIn)
	sent.answer(a.cluster.dryRun(ctx, sent.resource, sent.fixture.Object))
	return sent
}

// sendAsTemplate sends a Deployment's pod as a PodTemplate, which few webhooks watch.
func (a *auditor) sendAsTemplate(ctx context.Context, deployment fixtures.Kind, check *fixtures.Check) *attempt {
	sent := a.prepare(deployment, []*fixtures.Check{check}, OptIn{})
	sent.resource = schema.GroupVersionResource{Version: "v1", Resource: "podtemplates"}
	whole := sent.fixture.Object.DeepCopy()
	spec := whole.Object["spec"].(map[string]any)
	stored, err := a.cluster.dryRun(ctx, sent.resource, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "PodTemplate", "metadata": whole.Object["metadata"], "template": spec["template"],
	}})
	if err == nil {
		spec["template"] = stored.Object["template"]
		whole.SetLabels(stored.GetLabels())
	}
	sent.answer(whole, err)
	return sent
}

func (t *attempt) answer(stored *unstructured.Unstructured, err error) {
	if err != nil {
		t.refusal = classify(err)
		return
	}
	t.stored = stored.Object
	t.mutatedLabels = append(t.mutatedLabels, stored.GetLabels())
}

// damage lists what happened to a check's own fields. Additions do not count, since webhooks are meant to add.
func (t *attempt) damage(check *fixtures.Check) []diff.Change {
	parts := t.fixture.Parts
	part := parts[slices.IndexFunc(parts, func(part fixtures.Part) bool { return part.Check == check })]
	places := part.Fields
	if len(places) == 0 {
		for _, value := range part.Values {
			places = append(places, value.Path)
		}
	}
	changes := diff.Objects(t.fixture.Object.Object, t.stored, t.kind.ListKeys)
	return slices.DeleteFunc(changes, func(change diff.Change) bool {
		return change.Type == diff.Added || !slices.ContainsFunc(places, change.Path.Overlaps)
	})
}

// harms says that the check's fields were damaged, or the object made invalid.
func (t *attempt) harms(check *fixtures.Check) bool {
	if t.refusal != nil {
		return t.refusal.cause == webhook.Invalid
	}
	return len(t.damage(check)) > 0
}

func (t *attempt) keeps(check *fixtures.Check) bool { return t.refusal == nil && !t.harms(check) }

// applyTo marks the object and its pod template: injectors look at either.
func (o OptIn) applyTo(kind fixtures.Kind, object map[string]any) {
	for _, place := range []fieldpath.Path{nil, kind.PodPath} {
		for _, found := range fieldpath.Find(object, place, kind.ListKeys) {
			holder := unstructured.Unstructured{Object: found.Value.(map[string]any)}
			if len(o.Labels) > 0 {
				holder.SetLabels(labels.Merge(holder.GetLabels(), o.Labels))
			}
			if len(o.Annotations) > 0 {
				holder.SetAnnotations(labels.Merge(holder.GetAnnotations(), o.Annotations))
			}
		}
	}
	// A label that replaces one of the fixture's own must do so in its selector too.
	for _, place := range []fieldpath.Path{fieldpath.Fields("spec", "selector"), fieldpath.Fields("spec", "selector", "matchLabels")} {
		for _, found := range fieldpath.Find(object, place, kind.ListKeys) {
			selector := found.Value.(map[string]any)
			for key, value := range o.Labels {
				if _, selected := selector[key].(string); selected {
					selector[key] = value
				}
			}
		}
	}
}

func (o OptIn) withoutLabel(key string) OptIn {
	o.Labels = maps.Clone(o.Labels)
	delete(o.Labels, key)
	return o
}
