package existing

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
)

const kubeconfigText = `apiVersion: v1
kind: Config
current-context: production
contexts:
- {name: test, context: {cluster: test, user: test}}
- {name: production, context: {cluster: production, user: production}}
- {name: nowhere, context: {user: test}}
clusters:
- {name: test, cluster: {server: "%s", certificate-authority: ca.crt}}
- {name: production, cluster: {server: "%[1]s/production", certificate-authority: ca.crt}}
users:
- {name: test, user: {token: test-token}}
- {name: production, user: {token: production-token}}
`

// serve returns a kubeconfig whose context "test" answers with a version, and whose current one refuses.
func serve(t *testing.T, gitVersion string) string {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/version" || r.Header.Get("Authorization") != "Bearer test-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"gitVersion": %q}`, gitVersion)
	}))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "ca.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, filepath.Join(dir, "config"), fmt.Sprintf(kubeconfigText, server.URL))
	return filepath.Join(dir, "config")
}

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTheCopyHasOneContextAndStandsAlone(t *testing.T) {
	g := NewWithT(t)
	file := serve(t, "v1.30.3+k3s1")
	before, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	backend, err := New(t.Context(), Target{Kubeconfig: file, Context: "test"}, "")
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := backend.Start(t.Context(), clusters.Spec{Version: clusters.Version{Minor: 30}, Gates: []string{"ImageVolume"}}, nil)
	g.Expect(err).NotTo(HaveOccurred())

	info := cluster.Info()
	g.Expect(info).To(Equal(clusters.Info{
		Kubeconfig: info.Kubeconfig, ServerVersion: "v1.30.3+k3s1", Source: "context test", CallbackHost: "127.0.0.1",
		HasControllers: true, HasNodes: true, Shared: true,
	}))
	g.Expect(os.Stat(info.Kubeconfig)).To(HaveField("Mode()", os.FileMode(0o600)))
	g.Expect(os.ReadFile(info.Kubeconfig)).To(And(
		ContainSubstring("test-token"), ContainSubstring("certificate-authority-data"), Not(ContainSubstring("production"))))

	g.Expect(cluster.Stop(t.Context())).To(Succeed())
	g.Expect(info.Kubeconfig).NotTo(BeAnExistingFile())
	g.Expect(os.ReadFile(file)).To(Equal(before))
}

func TestAnOIDCTokenIsRefreshedAndSavedNowhere(t *testing.T) {
	g, home := NewWithT(t), t.TempDir()
	t.Setenv("KUBECONFIG", filepath.Join(home, "config"))
	fresh := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 99999999999}`)) + ".c2ln"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token":
			fmt.Fprintf(w, `{"access_token": "unused", "id_token": %q}`, fresh)
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"token_endpoint": "https://%s/token"}`, r.Host)
		case r.Header.Get("Authorization") == "Bearer "+fresh:
			fmt.Fprint(w, `{"gitVersion": "v1.30.3"}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	file := filepath.Join(t.TempDir(), "config")
	text := fmt.Sprintf(`current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %[1]q, certificate-authority-data: %[2]s}}]
users:
- name: u
  user:
    auth-provider: {name: oidc, config: {client-id: a, refresh-token: b, idp-issuer-url: %[1]q, idp-certificate-authority-data: %[2]s}}
`, server.URL, authority)
	write(t, file, text)
	write(t, filepath.Join(home, "config"), text)
	g.Expect(New(t.Context(), Target{Kubeconfig: file}, "")).Error().NotTo(HaveOccurred())
	for _, path := range []string{file, filepath.Join(home, "config")} {
		g.Expect(os.ReadFile(path)).To(BeEquivalentTo(text))
	}
}

func TestVersion(t *testing.T) {
	g := NewWithT(t)
	backend, err := New(t.Context(), Target{Kubeconfig: serve(t, "v1.29.8-eks-a737599"), Context: "test"}, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(backend.Version()).To(Equal(clusters.Version{Minor: 29}))
	g.Expect(backend.Version(clusters.Version{Minor: 29, Patch: 8, Exact: true})).To(Equal(clusters.Version{Minor: 29}))
	g.Expect(backend.Version(clusters.Version{Minor: 29, Patch: 7, Exact: true})).Error().To(MatchError(ContainSubstring("not 1.29.7")))
	g.Expect(backend.Version(clusters.Version{Minor: 29}, clusters.Version{Minor: 30})).Error().To(MatchError(ContainSubstring("not 1.30")))

	backend, err = New(t.Context(), Target{Kubeconfig: serve(t, "v1.99.0"), Context: "test"}, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(backend.Version()).To(Equal(clusters.Version{Minor: 99}))

	backend, err = New(t.Context(), Target{Kubeconfig: serve(t, "v1.22.0"), Context: "test"}, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(backend.Version()).Error().To(MatchError(ContainSubstring("kubeskew begins with 1.23")))
}

func TestRefusals(t *testing.T) {
	g := NewWithT(t)
	file := serve(t, "v1.30.3")
	t.Setenv("KUBECONFIG", file)
	empty := filepath.Join(t.TempDir(), "empty")
	write(t, empty, "")
	for target, want := range map[Target]string{
		{Context: "test"}:                      "no kubeconfig is named",
		{Kubeconfig: empty}:                    "empty: it has no contexts",
		{Kubeconfig: empty + "-not"}:           "no such file",
		{Kubeconfig: file, Context: "tset"}:    `no context "tset": choose one of nowhere, production, test`,
		{Kubeconfig: file, Context: "nowhere"}: "has no server",
	} {
		_, err := New(t.Context(), target, "")
		g.Expect(err).To(MatchError(ContainSubstring(want)))
		g.Expect(err).NotTo(MatchError(ErrUnreachable))
	}
	g.Expect(New(t.Context(), Target{Kubeconfig: file}, "")).Error().To(MatchError(ErrUnreachable))
	g.Expect(New(t.Context(), Target{Kubeconfig: file, Context: "test"}, t.TempDir())).Error().To(MatchError(ContainSubstring("is not a file")))
}

func TestKubeconfigSavedOnWindows(t *testing.T) {
	g := NewWithT(t)
	file := serve(t, "v1.30.3")
	text, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	write(t, file, "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n"))
	g.Expect(New(t.Context(), Target{Kubeconfig: file, Context: "test"}, "")).Error().NotTo(HaveOccurred())
}

func TestOnlyALoopbackServerCanCallBack(t *testing.T) {
	for server, want := range map[string]bool{
		"https://127.0.0.1:6443": true, "https://localhost:6443": true, "https://[::1]:6443": true,
		"https://192.0.2.1:6443": false, "https://127.0.0.1.example.test": false, "https://localhost@example.test": false,
	} {
		if isLoopback(server) != want {
			t.Errorf("isLoopback(%q) is not %t", server, want)
		}
	}
}
