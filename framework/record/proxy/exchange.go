package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

const (
	// maxWrite is above the API server's own limit of 3 MiB, so that the server's refusal is the usual one.
	maxWrite = 8 << 20
	// maxAnswer bounds the answers that are not streamed.
	maxAnswer = 128 << 20
	// writeLimit is a little over the API server's own time limit.
	writeLimit = 65 * time.Second
)

// RequestInfos reads a URL as the API server does.
var RequestInfos = request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

// An exchange is one request and its answer.
type exchange struct {
	record.Request
	write    bool
	reported bool
	sink     record.Sink
	// planter is nil where nothing is planted.
	planter *plant.Planter
}

func newExchange(r *http.Request, sink record.Sink, planter *plant.Planter) *exchange {
	e := &exchange{
		Request: record.Request{
			Time:     time.Now(),
			Began:    sink.Position(),
			Method:   r.Method,
			URL:      r.URL.RequestURI(),
			DryRun:   r.URL.Query().Has("dryRun"),
			Protobuf: strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf),
		},
		write: !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method),
		sink:  sink,
	}
	// A path that cannot be understood is the server's to refuse.
	if info, err := RequestInfos.NewRequestInfo(r); err == nil {
		e.Verb = info.Verb
		e.Resource = schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
		e.Subresource, e.Namespace, e.Name = info.Subresource, info.Namespace, info.Name
		if info.IsResourceRequest && !slices.Contains([]string{"log", "proxy"}, info.Subresource) {
			e.planter = planter
		}
	}
	return e
}

// takeBody records a write's body, and leaves the request with the one to send on.
func (e *exchange) takeBody(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWrite))
	if err != nil {
		return err
	}
	media := mediaType(r.Header)
	e.Protobuf = media == runtime.ContentTypeProtobuf
	if r.Method == http.MethodPatch {
		e.PatchType = types.PatchType(media)
	}
	e.SetBody(asJSON(media, body))

	if e.planter != nil && !e.Protobuf && bytes.Contains(e.Body, []byte(plant.Name)) {
		// JSON is YAML too, so the content type holds.
		if e.PatchType == types.JSONPatchType {
			body = plant.StripJSONPatch(e.Body)
		} else {
			body = plant.StripJSON(e.Body)
		}
	}
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return nil
}

// refuse answers a write whose body did not arrive whole. It never reaches the server.
func (e *exchange) refuse(w http.ResponseWriter, err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		e.fail(w, failure(http.StatusRequestEntityTooLarge, fmt.Sprintf("kubeskew: the request is over %d MiB", maxWrite>>20)))
		return
	}
	e.fail(w, failure(http.StatusBadGateway, "kubeskew: the request was cut short: "+err.Error()))
}

// prepare edits the headers that go to the server.
func (e *exchange) prepare(header http.Header) {
	for name := range header {
		if name == "Authorization" || strings.HasPrefix(name, "Impersonate-") {
			delete(header, name)
		}
	}
	header.Set("Accept-Encoding", "identity")
	if accept := header.Values("Accept"); e.planter != nil && len(accept) > 0 {
		header.Set("Accept", acceptJSON(strings.Join(accept, ",")))
	}
}

// answered records the exchange, and plants in the answer, before the tool gets it.
func (e *exchange) answered(response *http.Response) error {
	e.Code = response.StatusCode
	failed := e.Code >= http.StatusBadRequest
	media := mediaType(response.Header)
	planting := e.planter != nil && !failed && media == runtime.ContentTypeJSON

	switch {
	case e.Code == http.StatusSwitchingProtocols:
	case planting && e.Verb == "watch":
		response.Body = newPlantedWatch(response.Body, e.planter)
		response.ContentLength = -1
		response.Header.Del("Content-Length")
	case failed || e.write || planting:
		body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswer))
		response.Body.Close()
		if err != nil {
			return err
		}
		if failed {
			e.Status = statusOf(e.Code, media, body)
		} else if e.write {
			e.SetStored(storedMeta(media, body))
		}
		if planting {
			body = plantAnswer(body, e.planter)
		}
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	e.report()
	return nil
}

func (e *exchange) unanswered(w http.ResponseWriter, r *http.Request, err error) {
	if !e.write && r.Context().Err() != nil {
		panic(http.ErrAbortHandler) // Nobody waits for this read any more.
	}
	e.fail(w, failure(http.StatusBadGateway, "kubeskew: no answer from the API server: "+err.Error()))
}

func (e *exchange) fail(w http.ResponseWriter, status *metav1.Status) {
	e.Code, e.Status = int(status.Code), status
	e.report()
	writeStatus(w, status)
}

func (e *exchange) report() {
	if !e.reported {
		e.reported = true
		e.sink.Request(e.Concealed())
	}
}
