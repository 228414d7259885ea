// Package relay stands between the API server and a local tool's webhooks,
// and records every admission call.
package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/loopback"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// maxBody bounds a review and its answer. A conversion review holds a whole list.
const maxBody = 64 << 20

var errOutOfReach = errors.New("it is out of reach")

// Dial connects to one of the tool's ports.
type Dial = func(ctx context.Context, network, address string) (net.Conn, error)

// A Relay stands between the API server and a local webhook, and records each call.
type Relay struct {
	server  *loopback.Server
	base    string
	client  *http.Client
	sink    record.Sink
	planter *plant.Planter
	// routes maps a path, which is a secret, to its route.
	routes  sync.Map
	closing atomic.Bool
}

type route struct {
	toolURL string
	// webhook is empty for calls that are only passed through.
	webhook    string
	validating bool
}

// Start serves until Close. callbackHost is the API server's name for this
// machine. With a planter, webhooks see planted objects, and the server never
// sees the planted field.
func Start(callbackHost string, dial Dial, sink record.Sink, planter *plant.Planter) (*Relay, error) {
	if callbackHost == "" {
		return nil, errors.New("this cluster's API server cannot call a webhook on this machine")
	}
	r := &Relay{sink: sink, planter: planter}
	r.client = &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errOutOfReach, err)
			}
			return conn, nil
		},
		// Some tools make their own certificates, for names that only a cluster has.
		TLSClientConfig:     &tls.Config{InsecureSkipVerify: true},
		MaxIdleConnsPerHost: 16,
	}}
	var err error
	if r.server, err = loopback.Serve(http.HandlerFunc(r.serve), callbackHost); err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(r.server.Address)
	r.base = "https://" + net.JoinHostPort(callbackHost, port)
	return r, nil
}

// Route returns the URL to register for an admission webhook that the tool serves at toolURL.
func (r *Relay) Route(webhookName string, validating bool, toolURL string) string {
	return r.add(route{toolURL: toolURL, webhook: webhookName, validating: validating})
}

// Passthrough returns the URL to register for a conversion webhook. Its calls are not recorded.
func (r *Relay) Passthrough(toolURL string) string { return r.add(route{toolURL: toolURL}) }

func (r *Relay) add(target route) string {
	path := "/" + rand.Text()
	r.routes.Store(path, target)
	return r.base + path
}

// CAPEM is the caBundle to register.
func (r *Relay) CAPEM() []byte { return r.server.CAPEM }

// Close returns once every call that was answered has reached the sink.
func (r *Relay) Close() error {
	r.closing.Store(true)
	err := r.server.Close()
	r.client.CloseIdleConnections()
	return err
}

func (r *Relay) serve(w http.ResponseWriter, request *http.Request) {
	found, known := r.routes.Load(request.URL.Path)
	if !known {
		http.NotFound(w, request)
		return
	}
	target := found.(route)
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if target.webhook == "" {
		r.ask(request, target.toolURL, body).send(w)
		return
	}
	call, err := newCall(target, body, r.planter)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer := r.ask(request, target.toolURL, call.question)
	// A dropped connection counts as an answer, since that is how a handler's panic shows.
	call.Answered = request.Context().Err() == nil && !errors.Is(answer.err, errOutOfReach)
	answer = call.take(answer)
	// A call that Close cut off says nothing about the tool.
	cutOff := answer.err != nil && r.closing.Load()
	if !cutOff && (call.Operation == "CREATE" || call.Operation == "UPDATE") {
		r.sink.Admission(call.Concealed())
	}
	answer.send(w)
}

// An answer is what the tool said, or why it said nothing.
type answer struct {
	code int
	body []byte
	err  error
}

func (r *Relay) ask(original *http.Request, toolURL string, body []byte) answer {
	request, err := http.NewRequestWithContext(original.Context(), http.MethodPost, toolURL, bytes.NewReader(body))
	if err != nil {
		return answer{err: err}
	}
	request.URL.RawQuery = cmp.Or(request.URL.RawQuery, original.URL.RawQuery)
	for _, name := range []string{"Content-Type", "Accept", "User-Agent"} {
		request.Header.Set(name, original.Header.Get(name))
	}
	response, err := r.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	}
	switch {
	case err == nil:
		return answer{code: response.StatusCode, body: body}
	case original.Context().Err() != nil:
		return answer{err: errors.New("the webhook had not answered when the API server stopped waiting")}
	}
	return answer{err: fmt.Errorf("no answer from the webhook: %w", err)}
}

// send passes on even a nonsensical answer, so that the server judges it, and
// applies the failure policy, as it would without the relay.
func (a answer) send(w http.ResponseWriter) {
	if a.err != nil {
		http.Error(w, a.err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.code)
	_, _ = w.Write(a.body)
}
