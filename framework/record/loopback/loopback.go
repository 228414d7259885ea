// Package loopback is the TLS server under the proxy and the admission relay.
package loopback

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/clusters/pki"
)

// Server serves HTTP/1.1 and HTTP/2 on a free loopback port.
type Server struct {
	// Address is 127.0.0.1 and the port.
	Address string
	// CAPEM is the authority that signed the server's certificate, and nothing else.
	CAPEM []byte

	server *http.Server
	// dropUpgraded ends the connections that were upgraded, which http.Server leaves open.
	dropUpgraded context.CancelFunc

	mutex   sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Serve starts a server whose certificate is valid for loopback and the other hosts.
func Serve(handler http.Handler, otherHosts ...string) (*Server, error) {
	authority, err := pki.NewAuthority()
	if err != nil {
		return nil, err
	}
	pair, err := authority.Server(append([]string{"127.0.0.1", "localhost"}, otherHosts...)...)
	if err != nil {
		return nil, err
	}
	certificate, err := pair.TLS()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	open, dropUpgraded := context.WithCancel(context.Background())
	s := &Server{Address: listener.Addr().String(), CAPEM: authority.CertPEM, dropUpgraded: dropUpgraded}
	s.server = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !s.enter() {
				panic(http.ErrAbortHandler)
			}
			defer s.running.Done()
			handler.ServeHTTP(w, r)
		}),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateHijacked {
				context.AfterFunc(open, func() { conn.Close() })
			}
		},
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() { _ = s.server.ServeTLS(listener, "", "") }()
	return s, nil
}

func (s *Server) enter() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed {
		s.running.Add(1)
	}
	return !s.closed
}

// Close drops every connection and waits for the handlers to return.
func (s *Server) Close() error {
	s.mutex.Lock()
	s.closed = true
	s.mutex.Unlock()
	err := s.server.Close()
	s.dropUpgraded()
	s.running.Wait()
	return err
}
