package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A translator turns audit events into records.
type translator struct {
	tool Tool
	sink record.Sink
	own  *arrivals
}

func (t translator) translate(line []byte) error {
	var event auditv1.Event
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	wanted := auditv1.StageResponseComplete
	if event.Verb == "watch" {
		wanted = auditv1.StageResponseStarted
	}
	if event.Stage != wanted {
		return nil
	}
	request := requestOf(&event)
	for _, admission := range t.admissionsOf(request, &event) {
		t.sink.Admission(admission.Concealed())
	}
	if t.tool.IsUser(event.User.Username) || event.ImpersonatedUser != nil && t.tool.IsUser(event.ImpersonatedUser.Username) {
		t.sink.Request(request.Concealed())
	} else if event.UserAgent == clusters.UserAgent && request.Method != http.MethodGet {
		t.own.note(string(event.AuditID), true)
	}
	return nil
}

var methods = map[string]string{
	"list":             http.MethodGet,
	"watch":            http.MethodGet,
	"create":           http.MethodPost,
	"update":           http.MethodPut,
	"deletecollection": http.MethodDelete,
}

func requestOf(event *auditv1.Event) record.Request {
	_, rawQuery, _ := strings.Cut(event.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery)
	request := record.Request{
		Time:   event.RequestReceivedTimestamp.Time,
		Method: cmp.Or(methods[event.Verb], strings.ToUpper(event.Verb)),
		URL:    event.RequestURI,
		Verb:   event.Verb,
		DryRun: query.Has("dryRun"),
	}
	if object := event.ObjectRef; object != nil {
		request.Resource = schema.GroupVersionResource{Group: object.APIGroup, Version: object.APIVersion, Resource: object.Resource}
		request.Subresource, request.Namespace, request.Name = object.Subresource, object.Namespace, object.Name
	}
	if event.RequestObject != nil {
		if event.Verb == "patch" {
			request.PatchType = patchTypeOf(event, query)
		}
		request.SetBody(event.RequestObject.Raw)
	}
	var answer []byte
	if event.ResponseObject != nil {
		answer = event.ResponseObject.Raw
	}
	if event.ResponseStatus != nil {
		request.Code = int(event.ResponseStatus.Code)
	}
	if request.Code >= http.StatusBadRequest {
		// Older servers leave the message out of responseStatus.
		request.Status = event.ResponseStatus
		if full := new(metav1.Status); json.Unmarshal(answer, full) == nil && full.Kind == "Status" {
			request.Status = full
		}
	} else if request.Method != http.MethodGet {
		request.SetStored(record.MetaOf(answer))
	}
	return request
}

// patchTypeOf guesses the patch type, since the log has no content type.
// It gives "" for a patch that may be a merge patch or a strategic one.
func patchTypeOf(event *auditv1.Event, query url.Values) types.PatchType {
	patch := event.RequestObject.Raw
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(patch, []byte(part)) })
	}
	switch {
	case bytes.HasPrefix(patch, []byte("[")):
		return types.JSONPatchType
	case query.Has("force"), appliedBy(query.Get("fieldManager"), event): // The server takes force with no other type.
		return types.ApplyYAMLPatchType
	case has(`"$setElementOrder/`, `"$deleteFromPrimitiveList/`, `"$retainKeys":`, `"$patch":`):
		return types.StrategicMergePatchType
	case !has("["), event.ObjectRef != nil && !scheme.Scheme.IsGroupRegistered(event.ObjectRef.APIGroup):
		// Without a list the two mean the same, and a custom resource takes no strategic patch.
		return types.MergePatchType
	case has(`"terminationMessagePath":`):
		// Only a container that was read from the server has that default, and only a merge patch needs to send one back whole.
		return types.MergePatchType
	}
	return ""
}

// appliedBy spots a server-side apply: the patch is a whole manifest, and the answer's managedFields have an Apply by its manager.
func appliedBy(manager string, event *auditv1.Event) bool {
	var patch, answer metav1.PartialObjectMetadata
	if event.ResponseObject == nil || json.Unmarshal(event.RequestObject.Raw, &patch) != nil || json.Unmarshal(event.ResponseObject.Raw, &answer) != nil {
		return false
	}
	return patch.Kind != "" && slices.ContainsFunc(answer.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationApply
	})
}
