package timeline

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
)

// ToolRead says that the tool listed or watched one of kubeskew's kinds. To get an object by name, as its own Pod, does not count.
func (t *Timeline) ToolRead(kindName string) bool {
	kind, _ := fixtures.KindNamed(kindName)
	return slices.ContainsFunc(t.Requests, func(sent *record.Request) bool {
		return sent.IsRead() && sent.Name == "" && sent.Resource.GroupResource() == kind.GVR.GroupResource()
	})
}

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
