// Package sandbox runs a program as if it were in a pod, in unprivileged
// Linux namespaces: with a loopback, a service-account folder and processes
// of its own. It keeps a tool from accidents; it is no security boundary.
package sandbox

import (
	"io"
	"net"
	"sync"
)

// ServiceAccountDir is where a pod finds its credentials.
const ServiceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// Config is what a sandbox has of the outside.
type Config struct {
	// ServiceAccount holds the files of ServiceAccountDir, by name.
	ServiceAccount map[string][]byte
	// InTmp, if set, is a folder that is also seen in /tmp, under its own name.
	InTmp   string
	Overlay Overlay
	// Routes are the only ways out: what a connection to each loopback port inside is joined to.
	Routes map[int]Route
}

// An Overlay shows one file in place of others.
type Overlay struct {
	File string
	Over []string
}

// A Route opens the far end of a connection.
type Route func() (net.Conn, error)

// Bridge joins each connection that listener accepts to a new one of route,
// until the listener is closed.
func Bridge(listener net.Listener, route Route) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			far, err := route()
			if err != nil {
				return
			}
			defer far.Close()
			var copies sync.WaitGroup
			copies.Go(func() { pour(far, near) })
			pour(near, far)
			copies.Wait()
		}()
	}
}

func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if tcp, isTCP := to.(*net.TCPConn); err != nil || !isTCP || tcp.CloseWrite() != nil {
		to.Close()
		from.Close()
	}
}
