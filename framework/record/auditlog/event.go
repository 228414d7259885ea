package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/kubeskew/kubeskew/framework/record"
)

// A translator turns audit events into records.
type translator struct {
	isTool, isToolWebhook func(string) bool
	sink                  record.Sink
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
	for _, admission := range t.admissionsOf(request, event.Annotations) {
		t.sink.Admission(admission.Concealed())
	}
	if t.isTool(event.User.Username) || event.ImpersonatedUser != nil && t.isTool(event.ImpersonatedUser.Username) {
		t.sink.Request(request.Concealed())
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
			request.PatchType = patchTypeOf(event.RequestObject.Raw, query)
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

// patchTypeOf tells what it can, for the log has no content type. It gives ""
// for a patch that could be of several types.
func patchTypeOf(patch []byte, query url.Values) types.PatchType {
	switch {
	case bytes.HasPrefix(patch, []byte("[")):
		return types.JSONPatchType
	case query.Has("force"): // The server takes it with no other type.
		return types.ApplyYAMLPatchType
	}
	for _, directive := range []string{`"$setElementOrder/`, `"$deleteFromPrimitiveList/`, `"$retainKeys":`, `"$patch":`} {
		if bytes.Contains(patch, []byte(directive)) {
			return types.StrategicMergePatchType
		}
	}
	return ""
}
