package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func (h *Host) serveStubs() error {
	services, err := profile.Expand(h.config.Profile.Stubs, h.vars)
	if err != nil {
		return fmt.Errorf("stubs: %w", err)
	}
	for name, stubs := range services {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", h.vars["port."+name]))
		if err != nil {
			return fmt.Errorf("stub %s: %w", name, err)
		}
		server := &http.Server{Handler: h.stubHandler(name, stubs), ReadHeaderTimeout: time.Minute}
		h.cleanups = append(h.cleanups, server.Close)
		go func() { _ = server.Serve(listener) }()
	}
	return nil
}

// stubHandler gives the first answer that fits.
func (h *Host) stubHandler(name string, stubs []profile.Stub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, stub := range stubs {
			if !strings.EqualFold(cmp.Or(stub.Method, r.Method), r.Method) || !fieldpath.Glob(cmp.Or(stub.Path, "*"), r.URL.Path) {
				continue
			}
			if json.Valid([]byte(stub.Body)) {
				w.Header().Set("Content-Type", "application/json")
			}
			for header, value := range stub.Headers {
				w.Header().Set(header, value)
			}
			w.WriteHeader(cmp.Or(stub.Status, http.StatusOK))
			_, _ = io.WriteString(w, stub.Body)
			return
		}
		fmt.Fprintf(h.log, "kubeskew: the stub %s has no answer to %s %q\n", name, r.Method, r.URL.Path)
		http.NotFound(w, r)
	}
}
