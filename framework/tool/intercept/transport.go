// Package intercept lets a client's writes be refused or edited before the API server sees them.
package intercept

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

// A Handler sends a write on, or refuses it. The client gets a StatusError as if the server had sent it.
type Handler func(*Write) (*http.Response, error)

// Writes returns a configuration that gives handle each request that could change something.
func Writes(config *rest.Config, handle Handler) (*rest.Config, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	intercepted := rest.CopyConfig(config)
	intercepted.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport{next, handle, strings.TrimSuffix(server.Path, "/")}
	})
	return intercepted, nil
}

type transport struct {
	next   http.RoundTripper
	handle Handler
	// basePath comes before /api in the URLs of a server behind a gateway.
	basePath string
}

// WrappedRoundTripper lets client-go close idle connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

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
	// A gateway may resolve the dots in a path, and so choose another object.
	if slices.Contains(strings.Split(request.URL.Path, "/"), "..") {
		return nil, apierrors.NewBadRequest("kubeskew: write to " + path.Clean(request.URL.Path) + ", without the dots")
	}
	w := &Write{RequestInfo: info, next: t.next, request: request.Clone(request.Context())}
	if request.Body != nil {
		defer request.Body.Close()
		if w.body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	return t.handle(w)
}

func onlyReads(request *http.Request, info *apirequest.RequestInfo) bool {
	if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) {
		return false
	}
	// A GET can open a stream into a pod, a node or a virtual machine.
	if slices.Contains([]string{"exec", "attach", "portforward"}, info.Subresource) {
		return false
	}
	return request.Header.Get("Upgrade") == "" || info.Verb == "watch" || info.Subresource == "log"
}
