package driver

import (
	"bytes"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
)

// contest causes a conflict: it changes the object just before the tool's write reaches the server.
// It does so once, and only for a write that carries a resourceVersion.
func (t *Tool) contest(ctx context.Context, request *record.Request) {
	if request.DryRun || request.Verb != "update" && request.Verb != "patch" {
		return
	}
	// The retry after a conflict is what we want to see, so let it through, even to another subresource.
	object := [...]string{request.Resource.Resource, request.Name}
	if _, isRetry := t.retrying.LoadAndDelete(object); isRetry || !bytes.Contains(request.Body, []byte("resourceVersion")) {
		return
	}
	var fixture string
	if t.recorder.read(func(e *judge.Evidence) { fixture = e.Contested(request) }); fixture == "" {
		return
	}
	if _, again := t.contested.LoadOrStore([...]string{request.Resource.Resource, request.Name, request.Subresource}, nil); again {
		return
	}
	step, patch := &record.Step{Fixture: fixture, Action: record.Write, Began: t.recorder.Position()}, map[string]any{}
	fieldpath.Set(patch, fieldpath.Fields("metadata", "annotations", diff.ContestedAnnotation), fmt.Sprint(step.Began))
	stored, err := t.namespace.Metadata.Resource(request.Resource).Namespace(request.Namespace).Patch(ctx, request.Name, types.MergePatchType, record.ToJSON(patch), metav1.PatchOptions{})
	if err == nil {
		t.retrying.Store(object, nil)
		step.Version = stored.ResourceVersion
		t.recorder.Add(record.Event{Step: step})
	}
}
