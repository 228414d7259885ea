package timeline

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/webhook"
)

// A Rejection is why a write was not stored. A conflict or a busy server is none, since a tool should try again.
type Rejection struct {
	// Reason is Rejected if the server would not take what the tool asked for, and Blocked if the tool said no or failed.
	// For a filter it may also be Dropped, Duplicated or Unparsable.
	Reason result.Reason
	// Message is in the words of the server or the tool.
	Message string
	// Fields are those that the server's error names, as generic paths.
	Fields []fieldpath.Path
	// UnknownFields are those of a manifest that the server does not have.
	UnknownFields []fieldpath.Path
	// ByClusterRule says that RBAC, a quota or a policy of the cluster said no, whatever the tool is like.
	ByClusterRule bool
	// Denied says that the tool's webhook said no on purpose, and did not just fail.
	Denied bool
	// Conclusive says that no user could work with this, so it needs no comparison with a plain fixture.
	Conclusive bool
}

// Names says that the server's error is about a path.
func (r *Rejection) Names(path fieldpath.Path) bool {
	return slices.ContainsFunc(r.Fields, path.Generic().Overlaps)
}

// isRejection says that the server's answer is about what the request held.
func isRejection(status *metav1.Status) bool {
	if status == nil {
		return false
	}
	switch status.Code {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity:
		return true
	}
	// This is a 500, and answers the server-side apply of an unknown field.
	return strings.Contains(status.Message, "field not declared in schema")
}

// mayBeRetried says that a request met a conflict, or a server that was busy or broken.
func mayBeRetried(sent *record.Request) bool {
	isServerError := sent.Code >= http.StatusInternalServerError && !isRejection(sent.Status)
	return sent.MetConflict() || sent.Code == http.StatusTooManyRequests || isServerError
}

// rejectionBy reads the server's answer. calls are those that it made to the tool's webhooks for this write.
func rejectionBy(status *metav1.Status, calls []*record.Admission) *Rejection {
	rejection := &Rejection{Reason: result.Rejected, Message: status.Message}
	if slices.ContainsFunc(calls, isDenial) {
		rejection.Reason, rejection.Denied = result.Blocked, true
		return rejection
	}
	rejection.ByClusterRule = isClusterRule(status)
	if status.Details == nil {
		return rejection
	}
	for _, cause := range status.Details.Causes {
		if path, err := fieldpath.Parse(cause.Field); err == nil {
			rejection.Fields = append(rejection.Fields, path.Generic())
		}
	}
	return rejection
}

// isClusterRule counts any webhook's denial, so rule out the tool's own first.
func isClusterRule(status *metav1.Status) bool {
	cause := webhook.ParseRejection(status).Cause
	byWebhook := cause == webhook.Denied || cause == webhook.SideEffects
	return status.Code == http.StatusForbidden || cause.IsClusterRule() || byWebhook
}

// rejectionByWebhook is for a call that the webhook denied, or answered with an error.
func rejectionByWebhook(call *record.Admission) *Rejection {
	if hasFailed(call) {
		return &Rejection{Reason: result.Blocked, Message: "the webhook " + call.Webhook + " failed: " + call.Error}
	}
	return &Rejection{Reason: result.Blocked, Denied: true, Message: "the webhook " + call.Webhook + " denied it: " + call.Message}
}

func isDenial(call *record.Admission) bool { return !call.Allowed && call.Error == "" }

func hasFailed(call *record.Admission) bool { return call.Error != "" }

// rejectionOf is that of a request of the tool's, or nil.
func (o *objectLog) rejectionOf(sent request) *Rejection {
	if !isRejection(sent.Status) {
		return nil
	}
	// Other writes to the object may have been on their way too, so go by the webhook that the server names.
	named := webhook.ParseRejection(sent.Status).Webhook
	calls := slices.DeleteFunc(o.callsBetween(sent.Began, sent.at), func(call *record.Admission) bool { return call.Webhook != named })
	return rejectionBy(sent.Status, calls)
}

// SameRejection says that two writes were the same sort of request, and that the second was rejected for all that the first was.
func SameRejection(write, other *Write) bool {
	switch {
	case write.Rejection == nil || other.Rejection == nil:
		return false
	case write.Request == nil && other.Request == nil:
		return write.Target.Role == Controlled && other.Target.Role == Controlled && write.Target.Resource == other.Target.Resource
	case write.Request == nil || other.Request == nil:
		return false
	}
	return sameRejection(write.Request, write.Rejection, other.Request, other.Rejection)
}

func sameRejection(a *record.Request, ofA *Rejection, b *record.Request, ofB *Rejection) bool {
	sameEndpoint := a.Resource == b.Resource && a.Subresource == b.Subresource
	sameForm := a.Verb == b.Verb && a.DryRun == b.DryRun && a.Code == b.Code
	isNewCause := func(field fieldpath.Path) bool { return !ofB.Names(field) }
	return sameEndpoint && sameForm && !slices.ContainsFunc(ofA.Fields, isNewCause)
}
