package tool

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kubeskew/kubeskew/framework/tool/sandbox"
)

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// Dial reaches the tool's loopback ports, inside the sandbox too, and nothing else.
func (h *Host) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if ip := net.ParseIP(host); host != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified() {
		return nil, fmt.Errorf("%s is not one of the tool's ports: they are on 127.0.0.1", address)
	}
	if !h.sandboxed {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	if r := h.latestRun(); r != nil {
		return r.box.Dial(address)
	}
	return nil, errors.New("the tool is not running")
}

// HTTPClient calls the tool through Dial. It takes any certificate, for some tools make their own.
func (h *Host) HTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		DialContext:       h.Dial,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	}}
}

// bridgePorts makes ${port} and its like mean the same outside the sandbox.
func (h *Host) bridgePorts() error {
	if !h.sandboxed {
		return nil
	}
	for _, port := range h.toolPorts {
		listener, err := net.Listen("tcp", loopback(port))
		if err != nil {
			return err
		}
		h.cleanups = append(h.cleanups, listener.Close)
		go sandbox.Bridge(listener, func() (net.Conn, error) { return h.Dial(h.closed, "tcp", loopback(port)) })
	}
	return nil
}

// sandboxConfig has routes to the proxy and the stubs.
func (h *Host) sandboxConfig(overlay sandbox.Overlay) sandbox.Config {
	access := h.config.Proxy
	routes := map[int]sandbox.Route{}
	outward := slices.Clone(h.stubPorts)
	if address, err := netip.ParseAddrPort(access.Address); err == nil {
		outward = append(outward, int(address.Port()))
	}
	for _, port := range outward {
		routes[port] = func() (net.Conn, error) { return net.Dial("tcp", loopback(port)) }
	}
	var inTmp string
	if h.tempDir != "" {
		inTmp = filepath.Join(h.tempDir, webhookServerDir) // some tools spell out /tmp
	}
	return sandbox.Config{Routes: routes, InTmp: inTmp, Overlay: overlay, ServiceAccount: map[string][]byte{
		"token":     []byte(access.Token),
		"ca.crt":    access.CAPEM,
		"namespace": []byte(h.namespace()),
	}}
}
