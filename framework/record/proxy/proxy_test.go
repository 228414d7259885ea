package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
)

type rig struct {
	*WithT
	proxy *Proxy
	sink  *recordtest.Sink
	// tool reaches the server through the proxy.
	tool *rest.Config
}

func newRig(t *testing.T, upstream *rest.Config, planter *plant.Planter) rig {
	r := rig{WithT: recordtest.Gomega(t), sink: &recordtest.Sink{}}
	var err error
	r.proxy, err = Start(Config{Upstream: upstream, Sink: r.sink, Planter: planter})
	r.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { r.Expect(r.proxy.Close()).To(Succeed()) })
	access := r.proxy.Access()
	r.tool = &rest.Config{
		Host: "https://" + access.Address, BearerToken: access.Token, UserAgent: "the-tool", QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: access.CAPEM},
	}
	return r
}

func (r rig) last() record.Request {
	requests := r.sink.Requests()
	r.Expect(requests).NotTo(BeEmpty())
	return requests[len(requests)-1]
}

func (r rig) typed(contentType string) *kubernetes.Clientset {
	config := rest.CopyConfig(r.tool)
	config.ContentType = contentType
	return kubernetes.NewForConfigOrDie(config)
}

func (r rig) raw(method, url string) *rest.Request {
	return r.typed(runtime.ContentTypeJSON).RESTClient().Verb(method).AbsPath(url)
}

const deployments = "/apis/apps/v1/namespaces/default/deployments"

// fieldsPerObject counts the pod spec, its container, that one's variable, and the status.
const fieldsPerObject = 4

func standIn(t *testing.T, handler http.HandlerFunc) *rest.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL, BearerToken: "upstream"}
}

func TestTheToolCannotChooseItsIdentity(t *testing.T) {
	headers := make(chan http.Header, 2)
	r := newRig(t, standIn(t, func(_ http.ResponseWriter, request *http.Request) { headers <- request.Header }), nil)
	r.tool.Impersonate = rest.ImpersonationConfig{UserName: "other", Groups: []string{"others"}}
	r.Expect(r.raw("GET", "/version").Do(t.Context()).Error()).To(Succeed())
	r.Expect(<-headers).To(And(HaveKeyWithValue("Authorization", []string{"Bearer upstream"}),
		Not(HaveKey(HavePrefix("Impersonate"))), HaveKeyWithValue("Accept-Encoding", []string{"identity"})))

	for _, token := range []string{"", "wrong"} {
		r.tool.BearerToken = token
		r.Expect(r.raw("GET", "/version").Do(t.Context()).Error()).To(Satisfy(apierrors.IsUnauthorized))
	}
	r.Expect(headers).To(BeEmpty())
	r.Expect(r.sink.Requests()).To(HaveLen(1))
}

func TestCloseWaitsForAWriteWhoseSenderHasGone(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r := newRig(t, standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-release
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		io.WriteString(w, `{"metadata":{"resourceVersion":"7"}}`)
	}), nil)
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-arrived; hangUp() }()
	r.Expect(r.raw("PUT", deployments+"/a").Body([]byte("{}")).Do(ctx).Error()).To(MatchError(context.Canceled))

	closed := make(chan error, 1)
	go func() { closed <- r.proxy.Close() }()
	r.Consistently(closed).ShouldNot(Receive())
	close(release)
	r.Eventually(closed).Should(Receive(BeNil()))
	r.Expect(r.sink.Requests()).To(ConsistOf(And(HaveField("Code", 200), HaveField("ResourceVersion", "7"))))
}

func TestFailuresOfTheProxyAreRecorded(t *testing.T) {
	r := newRig(t, standIn(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), nil)
	r.Expect(r.raw("PUT", deployments+"/a").Body([]byte("{}")).Do(t.Context()).Error()).To(MatchError(ContainSubstring("no answer from the API server")))
	r.Expect(r.last().Code).To(Equal(http.StatusBadGateway))
	r.Expect(r.raw("PUT", deployments+"/a").Body(make([]byte, maxWrite+1)).Do(t.Context()).Error()).To(HaveOccurred())
	r.Expect(r.last().Code).To(Equal(http.StatusRequestEntityTooLarge))
}

// execThroughProxy opens a SPDY stream to a server that hands its side to serve.
func execThroughProxy(t *testing.T, serve func(net.Conn)) (rig, io.ReadWriter) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n\r\n")
			serve(conn)
		}
	}))
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	r := newRig(t, &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, nil)
	r.tool.NextProtos = []string{"http/1.1"}
	client, err := rest.HTTPClientFor(r.tool)
	r.Expect(err).NotTo(HaveOccurred())

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, r.tool.Host+"/api/v1/namespaces/default/pods/a/exec", nil)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"SPDY/3.1"}}
	response, err := client.Do(request)
	r.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { response.Body.Close() })
	return r, response.Body.(io.ReadWriter)
}

func (r rig) expectToClose() {
	closed := make(chan error, 1)
	go func() { closed <- r.proxy.Close() }()
	r.Eventually(closed, writeLimit/2).Should(Receive(BeNil()))
}

func TestSPDYPassesAndEndsAtClose(t *testing.T) {
	r, stream := execThroughProxy(t, func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	r.Expect(r.last()).To(And(HaveField("Subresource", "exec"), HaveField("Code", http.StatusSwitchingProtocols)))
	io.WriteString(stream, "echo")
	r.Expect(io.ReadAll(io.LimitReader(stream, 4))).To(BeEquivalentTo("echo"))
	r.expectToClose()
}

func TestCloseEndsAStreamThatOnlyTheToolKeepsOpen(t *testing.T) {
	r, stream := execThroughProxy(t, func(conn net.Conn) { io.WriteString(conn, "bye") })
	r.Expect(io.ReadAll(stream)).To(BeEquivalentTo("bye"))
	r.expectToClose()
}
