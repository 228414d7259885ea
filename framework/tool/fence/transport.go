package fence

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	authentication "k8s.io/api/authentication/v1"
	authorization "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

type transport struct {
	*Fence
	author Author
	next   http.RoundTripper
}

// WrappedRoundTripper lets client-go close idle connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

// RoundTrip answers a request that it refuses as the server would.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.send(request)
	refusal, isRefused := errors.AsType[*apierrors.StatusError](err)
	if !isRefused {
		return response, err
	}
	status := refusal.ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	body, err := json.Marshal(status)
	return &http.Response{
		StatusCode: int(status.Code), Request: request, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}},
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}, err
}

func (t transport) send(request *http.Request) (*http.Response, error) {
	atServer := request.Clone(request.Context())
	atServer.URL.Path = strings.TrimPrefix(request.URL.Path, t.basePath)
	info, err := proxy.RequestInfos.NewRequestInfo(atServer)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if onlyReads(request, info) {
		return t.next.RoundTrip(request)
	}
	w := &write{transport: t, request: request, verb: info.Verb, subresource: info.Subresource}
	if request.Body != nil {
		defer request.Body.Close()
		if w.body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	// A gateway may resolve dots in a path, and so choose another object.
	if !info.IsResourceRequest || path.Clean(request.URL.Path) != strings.TrimSuffix(request.URL.Path, "/") {
		return nil, notOurs(request.URL.Path)
	}
	resource := schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
	w.target = existing.Ref{Resource: resource, Namespace: info.Namespace, Name: info.Name}
	if w.target.Is(existing.Namespaces) {
		w.target.Namespace = "" // the URL of a namespace reads as if it were inside itself
	}
	return w.send(request.Context())
}

func onlyReads(request *http.Request, info *apirequest.RequestInfo) bool {
	if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) {
		return false
	}
	// A GET can open a stream into a pod, a node or a virtual machine.
	return request.Header.Get("Upgrade") == "" || info.Verb == "watch" || info.Subresource == "log"
}

// isReview says that a resource answers questions, and stores nothing.
func isReview(resource schema.GroupVersionResource) bool {
	return resource.Group == authentication.GroupName || resource.Group == authorization.GroupName
}

func refusal(format string, values ...any) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Message: "kubeskew: on an existing cluster, " + fmt.Sprintf(format, values...),
	}}
}

func notOurs(what any) error {
	return refusal("kubeskew allows writes only to what its run made, and not to %s", what)
}

const unconfinable metav1.CauseType = "KubeskewUnconfinable"

func reachesOthers(ref existing.Ref) error {
	err := refusal("%s could affect objects that the run did not make; use another back end", ref)
	err.ErrStatus.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: unconfinable}}}
	return err
}

// IsUnconfinable says that an object was not created, because its kind cannot be confined to the run.
func IsUnconfinable(err error) bool { return apierrors.HasStatusCause(err, unconfinable) }
