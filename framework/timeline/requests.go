package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/record"
)

// LastRejected is the tool's last write that the server rejected, or nil.
func (t *Timeline) LastRejected() *record.Request {
	for _, sent := range slices.Backward(t.Requests) {
		if sent.IsWrite() && isRejection(sent.Status) && changesObjects(sent.Resource.GroupResource()) {
			return sent
		}
	}
	return nil
}

// LastRequests gives the tool's last requests, one to a line. Its last rejected write is always among them.
func (t *Timeline) LastRequests() (lines []string) {
	const shown = 12
	last := t.Requests[max(0, len(t.Requests)-shown):]
	if rejected := t.LastRejected(); rejected != nil && !slices.Contains(last, rejected) {
		lines = append(lines, rejected.Summary())
	}
	for _, sent := range last {
		lines = append(lines, sent.Summary())
	}
	return lines
}

// LastReadBefore finds how the tool last read an object before one of its requests: by name or, failing that, in a list or watch.
func (t *Timeline) LastReadBefore(write *record.Request, object *Target) (read *record.Request) {
	for _, sent := range slices.Backward(t.Requests[:max(0, slices.Index(t.Requests, write))]) {
		if !sent.IsRead() || !sent.Succeeded() || sent.Resource.GroupResource() != object.Resource.GroupResource() {
			continue
		}
		if sent.Name == object.Name {
			return sent
		}
		if sent.Name == "" && read == nil {
			read = sent
		}
	}
	return read
}
