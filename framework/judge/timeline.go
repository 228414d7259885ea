package judge

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A reading names what the tool read: one object or, with no name, all of a resource.
type reading struct {
	resource schema.GroupResource
	name     string
}

func (e *Evidence) addRead(request *record.Request) {
	if request.Succeeded() && (request.Verb == "get" || request.Verb == "list" || request.Verb == "watch") {
		e.reads[reading{request.Resource.GroupResource(), request.Name}] = request
	}
}

// lastRead is how the tool last read the fixture behind an object, or the object itself. It may be nil.
func (e *Evidence) lastRead(h *history, written schema.GroupResource) *record.Request {
	what := reading{written, h.name}
	if h.stage == inChild {
		what = reading{h.fixture.Resource.GroupResource(), h.fixture.Name}
	}
	if request := e.reads[what]; request != nil {
		return request
	}
	return e.reads[reading{resource: what.resource}]
}

// timeline lists what happened to one damaged value: what was stored, read, sent and left.
func timeline(d damage, from source, refused bool) (moments []result.Moment) {
	add := func(step, format string, args ...any) {
		moments = append(moments, result.Moment{Step: step, Text: fmt.Sprintf(format, args...)})
	}
	value := func(v any) string {
		if v == nil {
			return fmt.Sprintf("no %s", d.Path)
		}
		return fmt.Sprintf("%s: %.*s", d.Path, valueWidth, record.ToJSON(v))
	}
	switch a, w := from.admission, from.write; {
	case d.Type == diff.Moved:
		return nil
	case a != nil:
		add("stored", "Without the webhook, the server stores %s", value(d.Before))
		add("read", "The server called the webhook %s, on %s of %s/%s", a.Webhook, a.Operation, a.Resource.Resource, a.Name)
		if a.patches {
			add("sent", "It answered with a JSON patch")
		}
	case w != nil:
		add("stored", "The object had %s", value(d.Before))
		if w.read != nil {
			add("read", "%s", w.read.Summary())
		}
		add("sent", "%s", w.Summary())
	case from.in(inOutput, inReadBack):
		add("read", "The filter was given a manifest with %s", value(d.Before))
		add("sent", "It printed the manifest again")
	case from.in(inResource):
		add("sent", "kubeskew wrote the custom resource with %s", value(d.Before))
	default:
		return nil
	}
	switch {
	case refused:
		add("left", "Nothing changed, since the write was refused. It would have left the object with %s", value(d.After))
	case from.in(inChild):
		add("left", "The %s made from it has %s", from.history.kind.Name, value(d.After))
	case from.write != nil && from.write.ResourceVersion != "":
		add("left", "Version %s of the object has %s", from.write.ResourceVersion, value(d.After))
	default:
		add("left", "The result has %s", value(d.After))
	}
	return moments
}
