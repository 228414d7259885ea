package judge

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/judge/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A refusal is a recorded no: the server's to the tool, or the tool's to us.
type refusal struct {
	source
	reason  result.Reason
	message string
	status  *metav1.Status
	// blameless marks one that says nothing of the tool, such as a missing permission.
	blameless bool
}

var refusalCodes = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}

// standingRefusal is the first refused write that the tool did not make good afterwards.
// Conflicts, 429s and 5xxs are not refusals: a tool is meant to retry them.
func (f *fixture) standingRefusal(acted bool) *refusal {
	if f.ownRefusal != nil {
		return f.ownRefusal
	}
	if f.output != nil && f.output.refusal != nil && f.baseline != nil {
		return f.output.refusal
	}
	var refused []*write
	for _, w := range f.writes {
		// A refused create has only the start of a generated name.
		sameObject := func(other *write) bool {
			return other.history.rule == w.history.rule && strings.HasPrefix(w.history.name, other.history.name)
		}
		switch {
		case w.Subresource != "":
		case w.Succeeded() && acted:
			refused = slices.DeleteFunc(refused, func(earlier *write) bool { return sameObject(earlier) && f.makesGood(w, earlier) })
		case w.Status != nil && slices.Contains(refusalCodes, w.Code) && !slices.ContainsFunc(refused, sameObject):
			refused = append(refused, w)
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return f.refusalOf(refused[0])
}

// makesGood says whether a write stored some of what a refused one was for. Noting the error on the object does not.
func (f *fixture) makesGood(w, refused *write) bool {
	h := w.history
	index, seen := h.indexOf[w.ResourceVersion]
	if !seen || refused.Verb == "create" {
		return seen && w.Verb == "create"
	}
	wanted, err := replay.Request(h.object(index-1), refused.Request)
	if err != nil {
		return false
	}
	meant := map[string]bool{}
	for _, c := range f.compare(h, wanted) {
		meant[c.key] = c.Type != diff.Removed
	}
	return slices.ContainsFunc(h.revisions[index].fresh, func(c change) bool { return meant[c.key] })
}

func (f *fixture) refusalOf(w *write) *refusal {
	r := &refusal{reason: result.Rejected, message: w.Status.Message, status: w.Status, source: source{history: w.history, write: w}}
	for _, a := range slices.Backward(f.admissions) {
		if !a.Allowed && a.Error == "" && strings.Contains(r.message, a.Webhook) {
			r.reason, r.admission = result.Blocked, a
			return r
		}
	}
	r.blameless = isPolicy(w.Status)
	return r
}

// isPolicy tells a cluster's own rules from a fault in the object.
func isPolicy(status *metav1.Status) bool {
	cause, _ := CauseOf(status)
	return status.Code == http.StatusForbidden || cause.IsRule() || cause == Denied || cause == SideEffects
}

// intent is the object that a refused write asked for, or nil if that is not on record.
func (f *fixture) intent(r *refusal) (object map[string]any) {
	switch {
	case f.baseline == nil:
	case r.write != nil:
		object, _ = replay.Request(r.history.latest(), r.write.Request)
	case r.reason != result.Rejected:
	case r.admission != nil:
		object, _ = replay.Admission(f.baseline.Object, r.admission.Admission)
	case r.in(inOutput):
		object = f.output.unplanted()
	}
	return object
}

// intendedChanges are those that a refused write would have made.
func (f *fixture) intendedChanges(r *refusal) []change {
	if object := f.intent(r); object != nil {
		return f.compare(r.history, object)
	}
	return nil
}

// needsNoControl says that a filter mangled the stream, which is a fault on a control too.
func (r *refusal) needsNoControl() bool {
	return r.reason == result.Dropped || r.reason == result.Duplicated || r.reason == result.Unparsable
}

// blamesNoField is the finding for a refusal that no field can be blamed for.
func (r *refusal) blamesNoField() *Finding {
	switch {
	case r.reason == result.NotStored:
		return inconclusive(result.NotStored, "%s", r.message)
	case r.blameless:
		return inconclusive(result.NoControl, "the cluster's own rules refused the write, which says nothing of the tool: %s", r.message)
	}
	return inconclusive(result.NoControl, "the same action fails on a plain fixture, so no field can be blamed: %s", r.message)
}
