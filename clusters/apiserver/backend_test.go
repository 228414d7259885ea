//go:build e2e

package apiserver_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/process"
)

const inDefault = "/api/v1/namespaces/default/"

// call returns the status and the body of an answer. With a body it is a POST.
func call(config *rest.Config, path, body string) string {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := must(http.NewRequest(method, config.Host+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	client := must(rest.HTTPClientFor(config))
	client.Timeout = time.Minute
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}

func TestACluster(t *testing.T) {
	squatter := must(net.Listen("tcp", "127.0.0.1:0"))
	defer squatter.Close()
	backend, portsAsked := clustertest.Backend(t), 0
	apiserver.UsePorts(backend, func() (int, error) {
		if portsAsked++; portsAsked == 1 {
			return squatter.Addr().(*net.TCPAddr).Port, nil
		}
		return process.FreePort()
	})
	spec := clusters.Spec{Version: clusters.Version{Minor: 29}, Gates: []string{"PodLifecycleSleepAction"}, Audit: true, LogDir: t.TempDir()}
	cluster := must(backend.Start(t.Context(), spec, nil))
	defer cluster.Stop(t.Context())
	info := cluster.Info()
	admin := must(info.RESTConfig())

	t.Run("moves on from a port that is taken", func(t *testing.T) {
		NewWithT(t).Expect(portsAsked).To(BeNumerically(">", 1))
	})
	t.Run("says what it is", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(info.ServerVersion).To(HavePrefix("v1.29."))
		g.Expect(info.Digest).To(HavePrefix("sha256:"))
		g.Expect(filepath.Glob(spec.LogDir + "/*")).To(ConsistOf(HaveSuffix("/etcd.log"), HaveSuffix("/kube-apiserver.log")))
	})
	t.Run("asks for credentials and rights", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(call(rest.AnonymousClientConfig(admin), "/version", "")).To(HavePrefix("401"))
		nobody := rest.CopyConfig(admin)
		nobody.Impersonate.UserName = "nobody"
		g.Expect(call(nobody, inDefault+"secrets", "")).To(HavePrefix("403"))
		g.Expect(must(os.Stat(filepath.Dir(info.Kubeconfig))).Mode().Perm()).To(BeEquivalentTo(0o700))
	})
	t.Run("admits a privileged pod with a gated field once its account exists", func(t *testing.T) {
		g := NewWithT(t)
		const pod = `{"metadata":{"name":"p"},"spec":{"serviceAccountName":"runner","containers":[{"name":"app","image":"app",
			"securityContext":{"privileged":true},"lifecycle":{"preStop":{"sleep":{"seconds":5}}}}]}}`
		g.Expect(call(admin, inDefault+"pods", pod)).To(MatchRegexp("^403 .*service account"))
		g.Expect(call(admin, inDefault+"serviceaccounts", `{"metadata":{"name":"runner"}}`)).To(HavePrefix("201"))
		g.Expect(call(admin, inDefault+"pods", pod)).To(MatchRegexp(`^201 .*"sleep":\{"seconds":5\}`))
	})
	t.Run("has both IP families", func(t *testing.T) {
		const service = `{"metadata":{"name":"s"},"spec":{"ipFamilyPolicy":"RequireDualStack","ports":[{"port":80}]}}`
		NewWithT(t).Expect(call(admin, inDefault+"services", service)).To(MatchRegexp(`^201 .*\["IPv4","IPv6"\]`))
	})
	t.Run("audits writes but no credentials", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(call(admin, inDefault+"secrets", `{"metadata":{"name":"hidden"},"stringData":{"password":"x"}}`)).To(HavePrefix("201"))
		g.Expect(call(admin, inDefault+"serviceaccounts", `{"metadata":{"name":"bearer"}}`)).To(HavePrefix("201"))
		g.Expect(call(admin, inDefault+"serviceaccounts/bearer/token", `{"spec":{}}`)).To(MatchRegexp(`^201 .*"token":"ey`))
		g.Expect(call(admin, inDefault+"configmaps", `{"metadata":{"name":"shown"},"data":{"colour":"teal"}}`)).To(HavePrefix("201"))
		log := func() string { return string(must(os.ReadFile(info.AuditLog))) }
		g.Eventually(log, time.Minute).Should(And(
			ContainSubstring(`"name":"hidden"`), ContainSubstring("bearer/token"), ContainSubstring(`"colour":"teal"`)))
		g.Expect(log()).NotTo(MatchRegexp(`password|"token":|"username":"system:apiserver"`))
	})
	t.Run("reports its death, and still cleans up", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(cluster.Lost()).NotTo(Receive())
		apiserver.KillServer(cluster)
		g.Eventually(cluster.Lost(), time.Minute).Should(Receive(MatchError(ContainSubstring("signal: killed"))))
		g.Expect(cluster.Stop(t.Context())).To(Succeed())
		g.Expect(filepath.Dir(info.Kubeconfig)).NotTo(BeADirectory())
	})
}

func TestStopIsNoLossAndLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	cluster := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: clusters.OldestMinor}})
	admin := must(cluster.Info().RESTConfig())
	g.Expect(cluster.Info().AuditLog).To(BeEmpty())
	g.Expect(call(admin, "/readyz", "")).To(Equal("200 ok"))
	g.Expect(cluster.Stop(t.Context())).To(Succeed())
	g.Expect(call(admin, "/readyz", "")).NotTo(HavePrefix("200"))
	g.Expect(filepath.Dir(cluster.Info().Kubeconfig)).NotTo(BeADirectory())
	g.Consistently(cluster.Lost()).ShouldNot(Receive())
}

func TestAServerFiledUnderAnotherVersionIsRefused(t *testing.T) {
	newest := clustertest.Program(t, clusters.Version{Minor: clusters.NewestMinor}, "kube-apiserver")
	NewWithT(t).Expect(startScript(t.Context(), t, fmt.Sprintf(`exec %q "$@"`, newest))).To(
		MatchError(MatchRegexp(`says that it is "v1\.%d\..*", not 1\.30\.3`, clusters.NewestMinor)))
}

func TestAServerNewerThanTheCatalogueGetsTheGatesThatAreOffAndThoseTheyNeed(t *testing.T) {
	g := NewWithT(t)
	next, assets := clustertest.NextVersion(t)
	const on, off, needed = "StructuredAuthenticationConfigurationEgressSelector", "WorkloadWithJob", "GenericWorkload"
	spec := clusters.Spec{Version: next, Gates: []string{"RemovedLongAgo", on, off}, LogDir: t.TempDir()}
	cluster := must(apiserver.New(binaries.NewStore(assets, t.TempDir())).Start(t.Context(), spec, nil))
	defer cluster.Stop(t.Context())
	g.Expect(cluster.Info().ServerVersion).To(HavePrefix("v" + next.String()))
	g.Expect(cluster.Info().Gates).To(ConsistOf(off, needed))
	metrics := call(must(cluster.Info().RESTConfig()), "/metrics", "")
	for _, gate := range []string{on, off, needed} {
		g.Expect(metrics).To(MatchRegexp(`kubernetes_feature_enabled\{name="%s".*\} 1`, gate))
	}
}
