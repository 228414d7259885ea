package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/kubeskew/kubeskew/framework/record"
)

// A request is made up to mostTries times, which takes about half a minute of waits.
const (
	mostTries = 8
	firstWait = 250 * time.Millisecond
)

// storageFault matches the server's message when etcd is slow or unavailable. It is
// anchored, so that a webhook's message cannot match.
var storageFault = regexp.MustCompile(`^(Internal error occurred: )?(etcdserver: (request timed out|leader changed|no leader|too many requests)|rpc error: code = (Unavailable|DeadlineExceeded)|resource quota evaluation timed out)`)

// A repeater retries kubeskew's own requests after a transient error. The tool's requests never go through it.
type repeater struct {
	next http.RoundTripper
	// wrote is given the audit ID of each write.
	wrote func(auditID string)
}

type repeatedKey struct{}

// NoteRepeats gives a context, and tells whether a request with it was made twice. The first may have been carried out.
func NoteRepeats(ctx context.Context) (context.Context, func() bool) {
	repeated := new(atomic.Bool)
	return context.WithValue(ctx, repeatedKey{}, repeated), repeated.Load
}

func (r repeater) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
		request.Body.Close()
	}
	ctx := request.Context()
	for try := 1; ; try++ {
		attempt := request.Clone(ctx)
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, err := r.next.RoundTrip(attempt)
		if err == nil && request.Method != http.MethodGet {
			r.wrote(response.Header.Get("Audit-Id"))
		}
		if err == nil && try > 1 && request.Method == http.MethodDelete && response.StatusCode == http.StatusNotFound {
			return deleted(response), nil
		}
		if try == mostTries || !isTransient(response, err) || wouldDuplicate(request, body) {
			return response, err
		}
		if repeated, asked := ctx.Value(repeatedKey{}).(*atomic.Bool); asked {
			repeated.Store(true)
		}
		select {
		case <-ctx.Done():
			return response, err
		case <-time.After(firstWait << (try - 1)):
		}
	}
}

// isTransient says that another try may succeed. It leaves the response's body readable.
func isTransient(response *http.Response, err error) bool {
	if err != nil {
		return utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
	}
	if response.StatusCode != http.StatusInternalServerError {
		return response.StatusCode == http.StatusGatewayTimeout
	}
	answer, _ := io.ReadAll(response.Body)
	replaceBody(response, answer)
	var status metav1.Status
	return json.Unmarshal(answer, &status) == nil && storageFault.MatchString(status.Message)
}

// wouldDuplicate is true of a creation in which the server picks the name.
func wouldDuplicate(request *http.Request, body []byte) bool {
	meta := record.MetaOf(body)
	return request.Method == http.MethodPost && meta.Name == "" && meta.GenerateName != "" && !request.URL.Query().Has("dryRun")
}

// deleted turns the 404 of a retried DELETE into a success, since an earlier try may have deleted the object.
func deleted(response *http.Response) *http.Response {
	response.StatusCode = http.StatusOK
	response.Header.Set("Content-Type", "application/json")
	replaceBody(response, []byte(`{"apiVersion": "v1", "kind": "Status", "status": "Success"}`))
	return response
}

func replaceBody(response *http.Response, body []byte) {
	response.Body.Close()
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}
