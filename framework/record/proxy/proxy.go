// Package proxy stands between a local tool and the API server, and records
// every request.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/loopback"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// Access is what a tool needs to use the proxy.
type Access struct {
	// Address is a host and port, served with TLS.
	Address, Token string
	CAPEM          []byte
}

// Config is what a proxy stands between.
type Config struct {
	// Upstream gives the identity with which the tool acts.
	Upstream *rest.Config
	Sink     record.Sink
	// With a Planter, the tool reads planted objects, and the server never sees the planted field.
	Planter *plant.Planter
	// BeforeWrite, if set, is called before each write is sent on. If it sets DryRun, the write is sent as one.
	BeforeWrite func(context.Context, *record.Request)
}

// A Proxy serves one process of a tool.
type Proxy struct {
	config   Config
	server   *loopback.Server
	token    string
	upstream *url.URL
	// upgrades is the transport for SPDY and WebSockets, which HTTP/2 cannot carry.
	transport, upgrades http.RoundTripper
	// open ends at Close.
	open  context.Context
	close context.CancelFunc
}

// Start serves until Close.
func Start(config Config) (*Proxy, error) {
	upstream := rest.CopyConfig(config.Upstream)
	// The server names a field manager after the user agent, which must stay the tool's.
	upstream.UserAgent = ""
	transport, err := rest.TransportFor(upstream)
	if err != nil {
		return nil, err
	}
	upstream.NextProtos = []string{"http/1.1"}
	upgrades, err := rest.TransportFor(upstream)
	if err != nil {
		return nil, err
	}
	target, _, err := rest.DefaultServerUrlFor(upstream)
	if err != nil {
		return nil, err
	}
	p := &Proxy{config: config, token: tokenPrefix + rand.Text(), upstream: target, transport: transport, upgrades: upgrades}
	p.open, p.close = context.WithCancel(context.Background())
	if p.server, err = loopback.Serve(http.HandlerFunc(p.serve)); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// Access tells how to reach the proxy.
func (p *Proxy) Access() Access {
	return Access{Address: p.server.Address, Token: p.token, CAPEM: p.server.CAPEM}
}

// Close ends all reads, and waits until the server has answered every write.
func (p *Proxy) Close() error {
	p.close()
	err := p.server.Close()
	utilnet.CloseIdleConnectionsFor(p.transport)
	utilnet.CloseIdleConnectionsFor(p.upgrades)
	return err
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(p.token)) != 1 {
		writeStatus(w, failure(http.StatusUnauthorized, "Unauthorized"))
		return
	}
	e := newExchange(r, p.config.Sink, p.config.Planter)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	// These are streams, even if they come as a POST.
	intoPod := slices.Contains([]string{"exec", "attach", "portforward"}, e.Subresource)
	if e.write && !intoPod {
		if err := e.takeBody(w, r); err != nil {
			e.refuse(w, err)
			return
		}
		// The server may store a write after the tool has hung up, so wait for the answer anyway.
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
		defer cancel()
	} else {
		// The API server's side of an upgraded connection ends only with the request's context.
		defer context.AfterFunc(p.open, cancel)()
	}
	if p.config.BeforeWrite != nil && e.write {
		wasDryRun := e.DryRun
		if p.config.BeforeWrite(ctx, &e.Request); e.DryRun && !wasDryRun {
			query := r.URL.Query()
			query.Set("dryRun", "All")
			r.URL.RawQuery = query.Encode()
		}
	}
	forwarder := httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(p.upstream)
			e.prepare(request.Out.Header)
		},
		Transport:      p.transport,
		ModifyResponse: e.answered,
		ErrorHandler:   e.unanswered,
		BufferPool:     buffers{},
		ErrorLog:       quiet,
	}
	if r.Header.Get("Upgrade") != "" {
		forwarder.Transport = p.upgrades
	}
	forwarder.ServeHTTP(w, r.WithContext(ctx))
}

var quiet = log.New(io.Discard, "", 0)

const bufferSize = 32 << 10

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

type buffers struct{}

func (buffers) Get() []byte       { return bufferPool.Get().(*[bufferSize]byte)[:] }
func (buffers) Put(buffer []byte) { bufferPool.Put((*[bufferSize]byte)(buffer)) }

// tokenPrefix lets the scanner for secrets find the token in a log.
const tokenPrefix = "kubeskew_token_"
