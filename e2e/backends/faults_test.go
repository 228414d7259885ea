//go:build e2e

package backends

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

// passingFaults has etcd time out on two of every five of kubeskew's own writes. One of the two is carried out all the same.
func (b borrowed) passingFaults(t *testing.T) {
	g, token := NewWithT(t), rand.String(24)
	config, err := b.info.RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	server, err := url.Parse(config.Host)
	g.Expect(err).NotTo(HaveOccurred())
	forward := httputil.NewSingleHostReverseProxy(server)
	forward.Transport, err = rest.TransportFor(config)
	g.Expect(err).NotTo(HaveOccurred())

	var writes atomic.Int32
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		turn := int32(0)
		if r.Method != http.MethodGet && r.UserAgent() == clusters.UserAgent {
			turn = writes.Add(1) % 5
		}
		if turn != 1 && turn != 3 {
			forward.ServeHTTP(w, r)
			return
		} else if turn == 1 {
			forward.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "etcdserver: request timed out", "code": 500}`)
	}))
	defer front.Close()
	dir := t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "ca.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600)).To(Succeed())
	flaky := borrowed{info: clusters.Info{Kubeconfig: filepath.Join(dir, "config")}}
	g.Expect(os.WriteFile(flaky.info.Kubeconfig, fmt.Appendf(nil, `current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %q, certificate-authority: ca.crt}}]
users: [{name: u, user: {token: %s}}]`, front.URL, token), 0o600)).To(Succeed())

	faulty := flaky.start(t, harness.Specimen(t, "deployment", "v0.28", "put")).Finish(t)
	faulty.WantExit(t, 1)
	faulty.Want(t, typedPut...)
	flaky.start(t, harness.Specimen(t, "deployment", "v0.28", "patch")).Finish(t).WantClean(t)
	g.Expect(writes.Load()).To(BeNumerically(">", 50))
}
