package kind

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"
)

// The API server sends webhook calls that have a URL down its "controlplane"
// egress, and those that name a Service down "cluster", which stays direct.
const egressConfiguration = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: controlplane
  connection:
    proxyProtocol: HTTPConnect
    transport:
      uds:
        udsName: ` + nodeDir + "/" + socketFile + "\n"

// openTunnel serves HTTP CONNECT on a unix socket, to this machine's loopback and nowhere
// else. It needs no credentials, since the socket is in a private folder.
func openTunnel(socket string) (io.Closer, error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("opening the node's way to this machine (a socket's path has at most 107 bytes; see TMPDIR): %w", err)
	}
	server := &http.Server{Handler: http.HandlerFunc(connect), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

func connect(w http.ResponseWriter, r *http.Request) {
	target, err := netip.ParseAddrPort(r.URL.Host)
	if r.Method != http.MethodConnect || err != nil || !target.Addr().IsLoopback() {
		http.Error(w, "this tunnel only connects to loopback addresses", http.StatusForbidden)
		return
	}
	local, err := net.DialTimeout("tcp", target.String(), 10*time.Second)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer local.Close()
	node, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer node.Close()
	if _, err := io.WriteString(node, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(local, buffered)
		local.Close()
	}()
	_, _ = io.Copy(node, local)
}
