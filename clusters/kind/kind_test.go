package kind_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/clusters/pki"
	"github.com/kubeskew/kubeskew/fixtures"
)

func TestMain(m *testing.M) { kindtest.Main(m) }

func start(ctx context.Context, t *testing.T, options kind.Options, spec clusters.Spec) (clusters.Cluster, error) {
	t.Helper()
	backend, err := kind.New(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	if spec.LogDir == "" {
		spec.LogDir = t.TempDir()
	}
	return backend.Start(ctx, spec, func(message string) { t.Log(message) })
}

func refuseKubeadm(command string) error {
	if strings.Contains(command, "kubeadm init") {
		return errors.New("the kubelet is not healthy")
	}
	return nil
}

// kind writes kubeadm's v1beta3 for the first of these, and v1beta4 for the second.
func TestClusterFromBootToDeletion(t *testing.T) {
	for _, version := range []clusters.Version{{Minor: 34}, {Minor: clusters.NewestMinor}} {
		t.Run(version.String(), func(t *testing.T) { bootAndDelete(t, version) })
	}
}

func bootAndDelete(t *testing.T, version clusters.Version) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{
		Name:     "docker",
		Images:   map[string]string{"example.test/local:1": "/bin/true"},
		Registry: map[string]string{"example.test/remote:1": "/bin/true"},
	}).Use()
	usersKubeconfig := filepath.Join(t.TempDir(), "config")
	t.Setenv("KUBECONFIG", usersKubeconfig)
	spec := clusters.Spec{
		Version: version, Gates: fixtures.Gates(version.Minor), Audit: true, CallsBack: true,
		Images: []string{"example.test/local:1", "example.test/remote:1"}, LogDir: t.TempDir(),
	}
	cluster, err := start(t.Context(), t, kind.Options{}, spec)
	g.Expect(err).NotTo(HaveOccurred())
	info := cluster.Info()
	g.Expect(info.ServerVersion).To(HavePrefix("v%s.", version))
	g.Expect(info.Source).To(HavePrefix("docker.io/kindest/node:v%s.", version))
	g.Expect(engine.Commands()).To(ContainSubstring("pull " + info.Source + "@" + info.Digest))
	g.Expect(engine.Commands()).To(MatchRegexp(`--publish=127\.0\.0\.1:\d+:6443`))
	g.Expect(engine.Commands()).To(MatchRegexp(`(?s)save -o \S+ example.test/local:1\n.*images import.*crictl pull example.test/remote:1`))
	g.Expect(engine.Commands()).NotTo(ContainSubstring("pull example.test/local"))
	g.Expect(os.Stat(filepath.Dir(info.Kubeconfig))).To(HaveField("Mode()", os.ModeDir|0o700))

	config, err := info.RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	client := kubernetes.NewForConfigOrDie(config)
	metrics, err := client.RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(spec.Gates).NotTo(BeEmpty())
	for _, gate := range spec.Gates {
		g.Expect(string(metrics)).To(MatchRegexp(`kubernetes_feature_enabled\{name="%s".*\} 1`, gate))
	}

	create := func() error {
		_, err := client.CoreV1().ConfigMaps("default").Create(t.Context(),
			&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "audited-"}, Data: map[string]string{"in": "the-body"}}, metav1.CreateOptions{})
		return err
	}
	g.Expect(create()).To(Succeed())
	g.Eventually(os.ReadFile, time.Minute).WithArguments(info.AuditLog).Should(ContainSubstring("the-body"))

	// The server here could reach any loopback port directly, so the tunnel shows in what it refuses: a name.
	registerTeapot(t, client, "localhost")
	g.Eventually(create, time.Minute, 50*time.Millisecond).Should(MatchError(ContainSubstring("403 Forbidden")))
	registerTeapot(t, client, info.CallbackHost)
	g.Eventually(create, time.Minute, 50*time.Millisecond).Should(MatchError(ContainSubstring("status code 418")))

	g.Expect(cluster.CollectLogs(t.Context())).To(Succeed())
	g.Expect(filepath.Glob(filepath.Join(spec.LogDir, "kind", "*", "kube-apiserver.log"))).To(HaveLen(1))

	g.Expect(cluster.Lost()).NotTo(Receive())
	engine.Crash()
	g.Eventually(cluster.Lost(), 2*time.Minute).Should(Receive(MatchError(ContainSubstring("stopped answering"))))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(cluster.Stop(cancelled)).To(Succeed())
	g.Expect(engine.Clusters()).To(BeEmpty())
	g.Expect(filepath.Dir(info.Kubeconfig)).NotTo(BeADirectory())
	g.Expect(usersKubeconfig).NotTo(BeAnExistingFile())
}

// registerTeapot makes every ConfigMap go to a local webhook that answers with status 418.
func registerTeapot(t *testing.T, client kubernetes.Interface, host string) {
	g := NewWithT(t)
	authority, err := pki.NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := authority.Server(host)
	g.Expect(err).NotTo(HaveOccurred())
	certificate, err := pair.TLS()
	g.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(server.Close)

	configurations := client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	g.Expect(configurations.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{})).To(Succeed())
	_, err = configurations.Create(t.Context(), &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "teapot-"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:         "teapot.example.test",
			ClientConfig: admissionv1.WebhookClientConfig{URL: new(strings.Replace(server.URL, "127.0.0.1", host, 1)), CABundle: authority.CertPEM},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
			}},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
}

func TestFailedCreationKeepsLogsAndLeavesNoNode(t *testing.T) {
	for _, name := range kind.Engines {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			engine := kindtest.Start(t, kindtest.Options{Name: name, Before: refuseKubeadm}).Use()
			logs := t.TempDir()
			_, err := start(t.Context(), t, kind.Options{}, clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: logs})
			g.Expect(err).To(MatchError(And(ContainSubstring("the kubelet is not healthy"), ContainSubstring(logs))))
			g.Expect(os.ReadFile(filepath.Join(logs, "kind.log"))).To(ContainSubstring("Starting control-plane"))
			g.Expect(filepath.Glob(filepath.Join(logs, "kind", "*", "kubelet.log"))).To(HaveLen(1))
			g.Expect(engine.Clusters()).To(BeEmpty())
		})
	}
}

func TestLogsAndErrorsHoldNoSecrets(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("HTTPS_PROXY", "http://user:hunter2@proxy.example.test")
	kindtest.Start(t, kindtest.Options{Name: "docker", Before: func(command string) error {
		if strings.HasPrefix(command, "logs ") {
			return errors.New("token swordfish through " + os.Getenv("HTTPS_PROXY"))
		}
		return nil
	}}).Use()
	spec := clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: t.TempDir(), Redact: strings.NewReplacer("swordfish", "***").Replace}
	_, err := start(t.Context(), t, kind.Options{}, spec)
	const scrubbed = "token *** through http://REDACTED@proxy.example.test"
	g.Expect(err).To(MatchError(ContainSubstring(scrubbed)))
	serial, _ := filepath.Glob(filepath.Join(spec.LogDir, "kind", "*", "serial.log"))
	g.Expect(serial).To(HaveLen(1))
	for _, file := range append(serial, filepath.Join(spec.LogDir, "kind.log")) {
		g.Expect(os.ReadFile(file)).To(And(ContainSubstring(scrubbed), Not(MatchRegexp("hunter2|swordfish"))))
	}
}

func TestNodeImageOfAnotherVersionIsRefused(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{Name: "podman"}).Use()
	options := kind.Options{NodeImages: map[int]string{31: "example.test/node:v1.30.0"}}
	_, err := start(t.Context(), t, options, clusters.Spec{Version: clusters.Version{Minor: 31}})
	g.Expect(err).To(MatchError(MatchRegexp(`example.test/node:v1.30.0: it runs Kubernetes v1\.30\.\d+, not 1\.31`)))
	g.Expect(engine.Clusters()).To(BeEmpty())
}

func TestAnImageNewerThanTheCatalogueGetsNoGates(t *testing.T) {
	g := NewWithT(t)
	engine := kindtest.Start(t, kindtest.Options{Name: "docker", Before: refuseKubeadm}).Use()
	next := clusters.NewestMinor + 1
	options := kind.Options{NodeImages: map[int]string{next: fmt.Sprintf("example.test/node:v1.%d.0", clusters.NewestMinor)}}
	_, err := start(t.Context(), t, options, clusters.Spec{Version: clusters.Version{Minor: next}, Gates: []string{"RemovedLongAgo"}})
	g.Expect(err).To(MatchError(ContainSubstring("the kubelet is not healthy")))
	g.Expect(engine.KubeadmConfigs()).To(ConsistOf(Not(ContainSubstring("feature-gates"))))
}

func TestCancellationWhileTheEngineMakesTheNode(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithCancel(t.Context())
	made := make(chan struct{})
	engine := kindtest.Start(t, kindtest.Options{Name: "docker", Before: func(command string) error {
		if strings.HasPrefix(command, "run ") {
			cancel()
			time.Sleep(2 * time.Second)
			close(made)
		}
		if strings.HasPrefix(command, "logs -f") {
			<-t.Context().Done()
		}
		return nil
	}}).Use()
	_, err := start(ctx, t, kind.Options{}, clusters.Spec{Version: clusters.Version{Minor: 30}})
	g.Expect(err).To(MatchError(context.Canceled))
	<-made
	g.Consistently(engine.Clusters).Should(BeEmpty())
}

func TestNoEngine(t *testing.T) {
	g := NewWithT(t)
	kindtest.Start(t, kindtest.Options{}).Use()
	_, err := kind.New(t.Context(), kind.Options{})
	g.Expect(err).To(MatchError(kind.ErrNoEngine))
	g.Expect(err).To(MatchError(ContainSubstring("cannot connect to the podman daemon")))

	t.Setenv("PATH", t.TempDir())
	_, err = kind.New(t.Context(), kind.Options{Engine: "nerdctl"})
	g.Expect(err).To(MatchError(HaveSuffix("is running:\n  nerdctl is not on PATH")))
}

func scriptedEngine(t *testing.T, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "podman"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestEngineThatHangs(t *testing.T) {
	scriptedEngine(t, "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := kind.New(ctx, kind.Options{Engine: "podman"})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("podman did not answer")))
}

func TestEveryVersionHasAPinnedImage(t *testing.T) {
	g := NewWithT(t)
	for _, version := range clusters.AllVersions() {
		g.Expect(kind.Options{}.NodeImage(version)).To(MatchRegexp(fmt.Sprintf(`^docker.io/kindest/node:v1\.%d\.\d+@sha256:[0-9a-f]{64}$`, version.Minor)))
	}
	_, err := kind.Options{}.NodeImage(clusters.Version{Minor: 30, Patch: 3, Exact: true})
	g.Expect(err).To(MatchError(ContainSubstring("--node-image 1.30=IMAGE")))
}
