package judge

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/replay"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A refusal is a rejected write: the server rejected the tool's, or the tool rejected kubeskew's.
type refusal struct {
	source
	reason  result.Reason
	message string
	status  *metav1.Status
	// blameless marks one that says nothing of the tool, such as a missing permission.
	blameless bool
	// bySchema marks a CRD's refusal of a custom resource in which a profile step put a part of the fixture.
	bySchema bool
	// at is its position in the recording.
	at int
}

// isRefused says that the server rejected a request for its content. A 409, 429 or 5xx does not count, since a tool
// should retry it. The exception is the 500 for a server-side apply of an unknown field.
func isRefused(request *record.Request) bool {
	if request.Status == nil {
		return false
	}
	return slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, request.Code) ||
		request.PatchType == types.ApplyPatchType && strings.Contains(request.Status.Message, "field not declared in schema")
}

func refusalText(request *record.Request) string {
	return request.Summary() + ": " + request.Status.Message
}

// standingRefusal is the first refusal in the fixture's first situation that the tool did not make up for later.
func (f *fixture) standingRefusal(acted bool) *refusal {
	if f.ownRefusal != nil {
		return f.ownRefusal
	}
	if f.output != nil && f.output.refusal != nil && f.baseline != nil {
		return f.output.refusal
	}
	for _, w := range f.refused {
		if f.turnAt(w.at) == nil && f.stands(w, acted) {
			return f.refusalOf(w)
		}
	}
	return nil
}

// isAside says that a write was a dry run, or went to a subresource or an unlisted object.
func (w *write) isAside() bool {
	return w.DryRun || w.Subresource != "" || w.history.stage == inUnlisted
}

// stands says whether a refusal counts against the tool. If the control got the same one, no field caused it:
// a tool may try one way and then another, or carry on without an optional write.
func (f *fixture) stands(w *write, acted bool) bool {
	control := f.control()
	routine := control == f || control != nil && slices.ContainsFunc(control.refused, w.isLike)
	switch {
	case w.isAside() && isPolicy(w.Status):
		return false
	case control == f && !acted && w.history.stage == inUnlisted && w.Code == http.StatusUnprocessableEntity && !w.DryRun:
		return !f.amendsFor(w).some // it may be what stops the tool
	case w.isAside() && routine:
		return f.Filtered // kubectl apply would stop at it
	case routine:
		return !acted || !f.amendsFor(w).some
	}
	return !f.amendsFor(w).all
}

// isLike says that another refusal, of the same sort of request, had all the causes of this one.
func (w *write) isLike(other *write) bool {
	theirs := causesOf(other.Status)
	return w.Verb == other.Verb && w.Resource == other.Resource && w.Subresource == other.Subresource && w.DryRun == other.DryRun && w.Code == other.Code &&
		!slices.ContainsFunc(causesOf(w.Status), func(cause fieldpath.Path) bool { return !slices.ContainsFunc(theirs, cause.Overlaps) })
}

func causesOf(status *metav1.Status) (paths []fieldpath.Path) {
	if status == nil || status.Details == nil {
		return nil
	}
	for _, cause := range status.Details.Causes {
		if path, err := fieldpath.Parse(cause.Field); err == nil {
			paths = append(paths, path.Generic())
		}
	}
	return paths
}

func (f *fixture) refusalOf(w *write) *refusal {
	r := &refusal{reason: result.Rejected, message: w.Status.Message, status: w.Status, source: source{history: w.history, write: w}, at: w.at}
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
	case r.write != nil && r.write.Subresource == "status" && r.history == f.self && f.hasStatus() && r.write.base() >= 0:
		object = r.history.object(r.write.base())
		if wanted, err := replay.Request(object, r.write.Request); err == nil {
			object["status"] = wanted["status"]
		}
	case r.write != nil:
		object = r.write.wanted()
	case r.reason != result.Rejected:
	case r.admission != nil:
		object, _ = replay.Admission(f.baseline.Object, r.admission.Admission)
	case r.in(inOutput) && f.output.isWhole():
		object = f.output.unplanted()
	}
	return object
}

// intendedChanges are those that a refused write would have made.
func (f *fixture) intendedChanges(r *refusal) []change {
	if object := f.intent(r); object != nil {
		return f.withinReachOf(r.write, f.compare(r.history, object, r.at))
	}
	return nil
}

// needsNoControl says that a filter mangled its output, or added an object that the server refuses.
// That fails even if the control fails too.
func (r *refusal) needsNoControl() bool {
	addedByFilter := r.write != nil && r.history.fixture != nil && r.history.fixture.Filtered
	return addedByFilter || r.reason == result.Dropped || r.reason == result.Duplicated || r.reason == result.Unparsable
}

// blamesNoField is the finding for a refusal that no field can be blamed for.
func (r *refusal) blamesNoField() *Finding {
	switch {
	case r.reason == result.NotStored:
		return inconclusive(result.NotStored, "%s", r.message)
	case r.blameless:
		return inconclusive(result.NoControl, "the cluster's own rules refused the write, which says nothing of the tool: %s", r.message)
	}
	found := inconclusive(result.NoControl, "the same action fails on a plain fixture, so no field can be blamed: %s", r.message)
	if r.write != nil && r.write.Code == http.StatusUnprocessableEntity {
		found.Whose, found.NextStep = result.ByTool, "The server finds the tool's write invalid even for a plain object. Mend the tool, or what the profile gives it."
	}
	return found
}
