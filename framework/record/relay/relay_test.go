package relay

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestPassthroughNeedsItsSecretPath(t *testing.T) {
	g := NewWithT(t)
	tool := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		io.WriteString(w, r.URL.RequestURI()+" "+string(body))
	}))
	defer tool.Close()
	relay, err := Start("host.example", new(net.Dialer).DialContext, nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer relay.Close()

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(relay.CAPEM())
	client := http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, relay.server.Address)
		},
	}}
	url := relay.Passthrough(tool.URL + "/convert")
	for target, want := range map[string]string{url + "?timeout=9s": "/convert?timeout=9s review", url + "x": "404 page not found\n"} {
		response, err := client.Post(target, "application/json", strings.NewReader("review"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.ReadAll(response.Body)).To(BeEquivalentTo(want))
		response.Body.Close()
	}
}
