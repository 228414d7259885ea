package driver

import (
	"context"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// conflicts remembers which writes were given one.
type conflicts struct {
	// caused has each object and subresource that has had its conflict.
	caused sync.Map
	// awaitingRetry has the objects that the tool has not written to since.
	awaitingRetry sync.Map
}

type writtenObject struct{ resource, name, subresource string }

// causeConflict changes an object just before the tool's write to it reaches the server.
// It does so once, and only for a fixture that is there for that.
func (s *Scenario) causeConflict(ctx context.Context, request *record.Request) {
	object := writtenObject{resource: request.Resource.Resource, name: request.Name}
	// The retry is what we want to see, so let it through, even to another subresource.
	_, isRetry := s.conflicts.awaitingRetry.LoadAndDelete(object)
	if isRetry || !timeline.CanConflict(request) {
		return
	}
	var fixture string
	var situation result.Situation
	s.recorder.read(func(log *timeline.Log) {
		fixture = log.FixtureOf(request)
		situation = log.Progress(fixture).Situation
	})
	if situation != result.Conflict {
		return
	}
	if _, again := s.conflicts.caused.LoadOrStore(writtenObject{object.resource, object.name, request.Subresource}, nil); again {
		return
	}

	step := &record.Step{Fixture: fixture, Action: record.Write, Began: s.recorder.Position()}
	patch := map[string]any{}
	fieldpath.Set(patch, fieldpath.Fields("metadata", "annotations", diff.ContestedAnnotation), strconv.Itoa(step.Began))
	api := s.Namespace.Metadata.Resource(request.Resource).Namespace(request.Namespace)
	stored, err := api.Patch(ctx, request.Name, types.MergePatchType, record.ToJSON(patch), metav1.PatchOptions{})
	if err == nil {
		s.conflicts.awaitingRetry.Store(object, nil)
		step.Version = stored.ResourceVersion
		s.recorder.Add(record.Event{Step: step})
	}
}
