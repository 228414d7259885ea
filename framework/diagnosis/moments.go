package diagnosis

import (
	"fmt"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// moments tells what happened to one damaged value: what was stored, read, sent and left.
func (e *Explainer) moments(violation judge.Violation) (moments []result.Moment) {
	write, change := violation.Write, violation.Change
	// A planted field is never stored, so only today's fields have such a story.
	if write == nil || change.Path == nil || change.Type == diff.Moved || !result.IsOfTodaysFields(violation.Check) {
		return nil
	}
	add := func(step, format string, args ...any) {
		moments = append(moments, result.Moment{Step: step, Text: fmt.Sprintf(format, args...)})
	}
	before, after := valueOrNone(change.Path, change.Before), valueOrNone(change.Path, change.After)

	switch call := callAtFault(violation); {
	case call != nil:
		add("stored", "Without the webhook, the server stores %s", before)
		add("read", "The server called the webhook %s, on %s of %s/%s", call.Webhook, call.Operation, call.Resource.Resource, call.Name)
		add("sent", "It answered with a JSON patch")
	case write.Channel == timeline.FilterOutput:
		add("read", "The filter was given a manifest with %s", before)
		add("sent", "It printed the manifest again")
	case write.Request != nil:
		add("stored", "The object had %s", before)
		if read := e.lastRead(violation); read != nil {
			add("read", "%s", read.Summary())
		}
		add("sent", "%s", write.Request.Summary())
	case write.Channel == timeline.CRDSchema:
		add("sent", "kubeskew wrote the custom resource with %s", before)
	default:
		return nil
	}

	switch {
	case write.Rejection != nil:
		add("left", "Nothing changed, since the write was refused. It would have left the object with %s", after)
	case write.Target.IsMadeFromFixture():
		add("left", "The %s made from it has %s", write.Target.Kind.Name, after)
	case write.Request != nil && write.Request.ResourceVersion != "":
		add("left", "Version %s of the object has %s", write.Request.ResourceVersion, after)
	default:
		add("left", "The result has %s", after)
	}
	return moments
}

func valueOrNone(path fieldpath.Path, value any) string {
	if value == nil {
		return "no " + path.String()
	}
	return pathAndValue(path, value)
}

// lastRead is how the tool last read the object that a write was made from, or nil.
func (e *Explainer) lastRead(violation judge.Violation) *record.Request {
	source := violation.Target
	if source.IsMadeFromFixture() {
		source = violation.Fixture.Self
	}
	for _, recorded := range e.judge.Timelines() {
		if read := recorded.LastReadBefore(violation.Write.Request, source); read != nil {
			return read
		}
	}
	return nil
}
