//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestNodesOnAnExistingCluster(t *testing.T) {
	t.Parallel()
	g, info := NewWithT(t), clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}}).Info()
	config, err := info.RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	nodes := kubernetes.NewForConfigOrDie(config).CoreV1().Nodes()
	// The tool would like to write to this one too.
	theirs, err := nodes.Create(t.Context(),
		&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "theirs", Annotations: map[string]string{"specimen.kubeskew.io/agent": "true"}}}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	changes, err := nodes.Watch(t.Context(), metav1.ListOptions{ResourceVersion: theirs.ResourceVersion})
	g.Expect(err).NotTo(HaveOccurred())
	defer changes.Stop()
	tool := append(harness.Narrowed(t, harness.Specimen(t, "agent", "v0.28", "patch"), "Node, PodDisruptionBudget"), "--backend", "existing", "--kubeconfig", info.Kubeconfig)

	unasked := harness.Run(t, tool)
	unasked.WantClean(t)
	unasked.Want(t, want{Check: "*.node-taints", Outcome: notApplicable, Reason: result.Excluded, Says: []string{"--may-create Node"}})
	g.Expect(changes.ResultChan()).NotTo(Receive())

	asked := harness.Run(t, tool, "--may-create", "Node")
	asked.WantClean(t)
	asked.Want(t, want{Check: "*.node-taints", Outcome: pass}, want{Check: plainStatus, Outcome: notApplicable, Reason: result.StatusManaged})
	wantSameResults(t, asked, harness.Command(t, "rejudge", asked.Dir))
	g.Expect(nodes.List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", ConsistOf(HaveField("ResourceVersion", theirs.ResourceVersion))))

	misspelt := harness.Run(t, tool, "--may-create", "nodes")
	misspelt.WantExit(t, 2)
	misspelt.WantOutput(t, `did you mean "Node"`)
}

// asNextMinor puts a server behind a proxy that gives it the next version, and one more field in a pod's spec. It returns a kubeconfig.
func asNextMinor(t *testing.T, info clusters.Info) string {
	g := NewWithT(t)
	config, err := info.RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	server, err := url.Parse(config.Host)
	g.Expect(err).NotTo(HaveOccurred())
	next := catalogue.NewestServer() + 1
	edits := map[string]func(map[string]any){
		"/version": func(version map[string]any) {
			version["minor"], version["gitVersion"] = strconv.Itoa(next), fmt.Sprintf("v1.%d.0", next)
		},
		"/openapi/v2": func(schema map[string]any) {
			fieldpath.Set(schema, fieldpath.Fields("definitions", "io.k8s.api.core.v1.PodSpec", "properties", "teleport", "type"), "boolean")
		},
	}
	proxy := &httputil.ReverseProxy{FlushInterval: -1}
	proxy.Transport, err = rest.TransportFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	proxy.Rewrite = func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Header.Del("Accept-Encoding")
	}
	proxy.ModifyResponse = func(answer *http.Response) error {
		edit, document := edits[answer.Request.URL.Path], map[string]any{}
		if edit == nil {
			return nil
		}
		defer answer.Body.Close()
		if err := json.NewDecoder(answer.Body).Decode(&document); err != nil {
			return err
		}
		edit(document)
		body, err := json.Marshal(document)
		answer.Body = io.NopCloser(bytes.NewReader(body))
		answer.Header.Del("Content-Length")
		return err
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return write(t, "kubeconfig", fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: %q}}]\n", front.URL))
}

func TestServerNewerThanTheCatalogue(t *testing.T) {
	t.Parallel()
	g, cluster := NewWithT(t), clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: catalogue.NewestServer()}})
	args := []string{"--backend", "existing", "--kubeconfig", asNextMinor(t, cluster.Info()), harness.DefaultWatch}
	outcome := harness.Run(t, harness.Narrowed(t, harness.Specimen(t, "agent", "v0.28", "patch"), "Pod, Deployment, Job, Ingress"), args...)
	outcome.WantClean(t)
	outcome.Want(t, want{Check: "*sleep", Outcome: pass})
	g.Expect(outcome.Report.Results).To(ContainElement(And(HaveField("Reason", result.ServerLacksField), HaveField("Message", ContainSubstring("newer than the catalogue")))))
	g.Expect(outcome.Report.Clusters[0].UncheckedFields).To(ConsistOf("pod.spec.teleport"))
	g.Expect(outcome.Report.Conformance()[0]).To(And(HaveField("Level", result.Partial), HaveField("Why", ConsistOf(ContainSubstring("use a newer one")))))
	outcome.WantOutput(t, "pod.spec.teleport")

	again := harness.Command(t, "rejudge", outcome.Dir)
	wantSameResults(t, outcome, again)
	g.Expect(again.Report.Clusters[0].UncheckedFields).To(ConsistOf("pod.spec.teleport"))

	harness.Run(t, harness.Specimen(t, "deployment", "v0.28", "put"), append(args, "--checks", headline)...).Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost}, want{Check: "*.grpc-probes", Outcome: pass})
}
