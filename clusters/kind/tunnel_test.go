package kind

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTunnelRefusesAllButLoopbackAddresses(t *testing.T) {
	local := httptest.NewServer(http.NotFoundHandler())
	defer local.Close()
	address := local.Listener.Addr().String()
	port := address[len("127.0.0.1"):]
	// Each of these would reach the server above if it were let through.
	for _, request := range []*http.Request{
		httptest.NewRequest(http.MethodConnect, "0.0.0.0"+port, nil),
		httptest.NewRequest(http.MethodConnect, "localhost"+port, nil),
		httptest.NewRequest(http.MethodGet, "http://"+address, nil),
	} {
		answer := httptest.NewRecorder()
		if connect(answer, request); answer.Code != http.StatusForbidden {
			t.Errorf("%s %s: %d", request.Method, request.URL.Host, answer.Code)
		}
	}
}
