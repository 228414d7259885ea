package intercept

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

// A Write is one request that could change something.
type Write struct {
	*apirequest.RequestInfo
	next    http.RoundTripper
	request *http.Request
	body    []byte
}

// An Edit changes an object in place, or refuses it. It must leave its own result as it is.
type Edit func(*unstructured.Unstructured) error

func (edit Edit) changes(object *unstructured.Unstructured) (bool, error) {
	before := object.DeepCopy()
	err := edit(object)
	return !reflect.DeepEqual(before, object), err
}

// Context is the request's.
func (w *Write) Context() context.Context { return w.request.Context() }

// IsApply says that the write is a server-side apply.
func (w *Write) IsApply() bool {
	return strings.HasPrefix(w.request.Header.Get("Content-Type"), string(types.ApplyYAMLPatchType))
}

// Object decodes the body.
func (w *Write) Object() (*unstructured.Unstructured, error) {
	content := record.JSON(proxy.BodyAsJSON(w.request.Header, w.body)).Object()
	if content == nil {
		return nil, apierrors.NewBadRequest("kubeskew: send this object as JSON or YAML, so that it can be checked")
	}
	return &unstructured.Unstructured{Object: content}, nil
}

// Send sends the write on as it is.
func (w *Write) Send() (*http.Response, error) { return w.next.RoundTrip(w.outgoing()) }

// SendEdited sends a create, update or patch so that what it stores has been through edit.
func (w *Write) SendEdited(edit Edit) (*http.Response, error) {
	switch w.Verb {
	case "create", "update":
		return w.SendWithEditedBody(edit)
	case "patch":
		return w.sendEditedPatch(edit)
	}
	return w.Send()
}

// SendWithEditedBody is for a write whose body is the whole object.
func (w *Write) SendWithEditedBody(edit Edit) (*http.Response, error) {
	if err := w.editBody(edit); err != nil {
		return nil, err
	}
	return w.Send()
}

func (w *Write) editBody(edit Edit) error {
	object, err := w.Object()
	if err != nil {
		return err
	}
	changed, err := edit.changes(object)
	if changed {
		w.setBody(object)
	}
	return err
}

// sendEditedPatch asks the server what the patch would store. If edit changes that, it sends an update instead.
func (w *Write) sendEditedPatch(edit Edit) (*http.Response, error) {
	result, failure, err := w.dryRun()
	if result == nil {
		return failure, err
	}
	changed, err := edit.changes(result)
	if err != nil {
		return nil, err
	}
	// An apply stays one if it can, or its author would meet conflicts with its own fields later.
	if !changed || w.IsApply() && w.editsAsApply(edit) {
		return w.Send()
	}
	query := w.request.URL.Query()
	query.Del("force")
	w.request.Method, w.request.URL.RawQuery = http.MethodPut, query.Encode()
	w.request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	w.setBody(result)
	return w.Send()
}

// editsAsApply edits the applied configuration, and says whether that is enough for the whole object.
func (w *Write) editsAsApply(edit Edit) bool {
	if w.editBody(edit) != nil {
		return false
	}
	result, failure, _ := w.dryRun()
	if failure != nil {
		failure.Body.Close()
	}
	if result == nil {
		return false
	}
	changed, err := edit.changes(result)
	return err == nil && !changed
}

func (w *Write) setBody(object *unstructured.Unstructured) {
	w.body = record.ToJSON(object.Object)
	if !w.IsApply() { // JSON is YAML too
		w.request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	}
}

// dryRun returns the object that the write would store, or else the server's refusal.
func (w *Write) dryRun() (result *unstructured.Unstructured, failure *http.Response, err error) {
	request := w.outgoing()
	query := request.URL.Query()
	query.Set("dryRun", metav1.DryRunAll)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", runtime.ContentTypeJSON)
	request.Header.Del("Accept-Encoding")
	response, err := w.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return nil, response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	result = &unstructured.Unstructured{}
	if err := errors.Join(err, result.UnmarshalJSON(body)); err != nil {
		return nil, nil, err
	}
	return result, nil, nil
}

func (w *Write) outgoing() *http.Request {
	request, body := w.request.Clone(w.Context()), w.body
	request.Body, request.GetBody, request.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return request
}
