//go:build e2e

package tool

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
	"github.com/kubeskew/kubeskew/framework/tool/sandbox"
)

func init() {
	roles["create-in-cluster"] = func(name string) error {
		namespace, err := os.ReadFile(sandbox.ServiceAccountDir + "/namespace")
		if err != nil {
			return err
		}
		config, err := rest.InClusterConfig()
		if err != nil {
			return err
		}
		_, err = dynamic.NewForConfigOrDie(config).Resource(recordtest.Deployments).Namespace(string(namespace)).
			Create(context.Background(), recordtest.Deployment(name), metav1.CreateOptions{})
		return err
	}
}

func TestAnInClusterToolFindsTheProxyAndItsStubs(t *testing.T) {
	g, sink := NewWithT(t), &recordtest.Sink{}
	_, upstream := recordtest.Server(t, "1.34", clusters.Spec{})
	recorder, err := proxy.Start(proxy.Config{Upstream: upstream, Sink: sink})
	g.Expect(err).NotTo(HaveOccurred())
	defer recorder.Close()
	config := configFor(t, profile.Profile{InCluster: true, Stubs: map[string][]profile.Stub{"vault": {{Body: "canned"}}}})
	config.Proxy, config.Vars["namespace"] = recorder.Access(), "default"
	host := newHost(t, config)

	output(t, host, self, "create-in-cluster", "made")
	g.Expect(sink.Requests()).To(ConsistOf(And(HaveField("Name", "made"), HaveField("Code", http.StatusCreated))))
	g.Expect(output(t, host, self, "get", fmt.Sprint("http://127.0.0.1:", host.Vars()["port.vault"]))).To(Equal("200 canned"))
}

func TestSandboxedToolsShareAFixedPort(t *testing.T) {
	g := NewWithT(t)
	g.Expect(sandbox.Available()).To(Succeed())
	p := servingOn(9090)
	p.Command = shell(self + " serve ${port} & " + self + " serve 9090")
	for range 2 {
		host := newHost(t, configFor(t, p))
		g.Expect(host.Start(t.Context())).To(Succeed())
		g.Expect(get(host.HTTPClient(), p.Ready.URL)).To(Equal("200 served"))
		fromOutside := func() (string, error) {
			return get(http.DefaultClient, fmt.Sprint("http://127.0.0.1:", host.Vars()["port"]))
		}
		recordtest.Gomega(t).Eventually(fromOutside).Should(Equal("200 served"))
	}
}

func TestASandboxedWebhookFindsItsCertificateInTmp(t *testing.T) {
	g := NewWithT(t)
	g.Expect(sandbox.Available()).To(Succeed())
	file, err := os.CreateTemp("/tmp", "kubeskew-test-")
	g.Expect(err).NotTo(HaveOccurred())
	defer os.Remove(file.Name())
	g.Expect(file.Close()).To(Succeed())

	host := newHost(t, configFor(t, profile.Profile{Type: profile.Webhook, InCluster: true}))
	output(t, host, shell(fmt.Sprint("diff -r /tmp/k8s-webhook-server/serving-certs ", host.Vars()["certDir"]))...)
	output(t, host, shell("touch /tmp/k8s-webhook-server/written && printf shared > "+file.Name())...)
	g.Expect("/tmp/k8s-webhook-server/written").NotTo(BeAnExistingFile())
	g.Expect(os.ReadFile(file.Name())).To(BeEquivalentTo("shared"))
}
