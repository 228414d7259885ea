//go:build e2e

package backends

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/result"
)

// borrowed is someone else's cluster, with controllers and with objects of its own.
type borrowed struct {
	info   clusters.Info
	client kubernetes.Interface
}

func borrow(t *testing.T) borrowed {
	info := clustertest.Start(t, clusters.Spec{Version: v130, Gates: fixtures.Gates(v130.Minor), Audit: true}).Info()
	// No kubelet sends heartbeats, so that controller would taint the node.
	clustertest.StartControllers(t, v130, info.Kubeconfig, "nodelifecycle")
	return borrowed{info, clientOf(info)}
}

func TestExisting(t *testing.T) {
	t.Parallel()
	b := borrow(t)
	g := NewWithT(t)
	g.Expect(b.client.CoreV1().ConfigMaps("default").Create(t.Context(),
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "theirs"}, Data: map[string]string{"owner": "them"}}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Eventually(b.client.CoreV1().ServiceAccounts("default").Get).WithArguments(t.Context(), "default", metav1.GetOptions{}).ShouldNot(BeNil())
	before := b.inventory(t)

	t.Run("verdicts", b.verdicts)
	t.Run("controllers are no proof", b.controllersAreNoProof)
	t.Run("never overwrites", b.neverOverwrites)
	t.Run("missing permission", b.missingPermission)
	t.Run("pod security", b.podSecurity)
	t.Run("registered webhook", b.registeredWebhook)
	t.Run("installed webhook", b.installedWebhook)
	t.Run("admission policy", b.admissionPolicy)
	t.Run("passing faults", b.passingFaults)
	t.Run("kill and clean", b.killAndClean)

	if !t.Failed() {
		g.Eventually(b.inventory).WithArguments(t).WithPolling(time.Second).Should(Equal(before))
	}
}

// inventory lists what a run could leave behind or damage.
func (b borrowed) inventory(t *testing.T) (items []string) {
	for _, path := range []string{
		"/api/v1/namespaces", "/api/v1/namespaces/default/configmaps",
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
		"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations",
		"/apis/scheduling.k8s.io/v1/priorityclasses", "/apis/node.k8s.io/v1/runtimeclasses",
	} {
		body, err := b.client.Discovery().RESTClient().Get().AbsPath(path).DoRaw(t.Context())
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		var list metav1.PartialObjectMetadataList
		NewWithT(t).Expect(json.Unmarshal(body, &list)).To(Succeed())
		for _, item := range list.Items {
			// The controller manager may still be on its way to that one.
			if item.Name != "kube-root-ca.crt" {
				items = append(items, path+"/"+item.Name+"@"+item.ResourceVersion)
			}
		}
	}
	return items
}

func (b borrowed) start(t *testing.T, profile []string, args ...string) *harness.Process {
	return harness.Start(t, nil, slices.Concat([]string{"run", "--backend=existing", "--kubeconfig=" + b.info.Kubeconfig, twoFields}, profile, args)...)
}

func (b borrowed) namespaceOf(t *testing.T, run *harness.Process) string {
	g := NewWithT(t)
	namespaces, err := b.client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	ours := slices.IndexFunc(namespaces.Items, func(n corev1.Namespace) bool { return strings.Contains(n.Name, fmt.Sprintf("-%d-", run.Process.Pid)) })
	g.Expect(ours).NotTo(Equal(-1))
	return namespaces.Items[ours].Name
}

// elsewhere is a setup with objects outside the run's namespace.
const elsewhere = `
setup:
  - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: default, finalizers: [example.test/dead-tool]}}
  - object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: ours}, value: 1}
`

func (b borrowed) verdicts(t *testing.T) {
	outcome := b.start(t, extend(t, "deployment", "put", elsewhere)).Finish(t)
	outcome.WantExit(t, 1)
	outcome.Want(t, typedPut...)
	b.start(t, harness.Narrowed(t, harness.Specimen(t, "controller", "v0.28", "patch"), "Pod, Deployment, Job, Service")).Finish(t).WantClean(t)
}

// The deployment controller annotates each Deployment, which this profile says is the tool's job.
func (b borrowed) controllersAreNoProof(t *testing.T) {
	profile := extend(t, "deployment", "idle", "  - metadata.annotations\n  - status\n")
	outcome := b.start(t, profile, "--timeout=5s").Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Reason: result.NeverActed})
}

func (b borrowed) neverOverwrites(t *testing.T) {
	const setup = "setup: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: default}, data: {owner: us}}}]"
	b.start(t, extend(t, "deployment", "patch", setup)).Finish(t)
	NewWithT(t).Expect(b.client.CoreV1().ConfigMaps("default").Get(t.Context(), "theirs", metav1.GetOptions{})).
		To(HaveField("Data", HaveKeyWithValue("owner", "them")))
}

// as gives the cluster as a user who has only these rules.
func (b borrowed) as(t *testing.T, user string, rules ...rbacv1.PolicyRule) borrowed {
	g := NewWithT(t)
	meta, rbac := metav1.ObjectMeta{Name: user}, b.client.RbacV1()
	g.Expect(rbac.ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(rbac.ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: user}, Subjects: []rbacv1.Subject{{Kind: "User", Name: user}},
	}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	t.Cleanup(func() {
		g.Expect(rbac.ClusterRoleBindings().Delete(context.Background(), user, metav1.DeleteOptions{})).To(Succeed())
	})

	file, err := clientcmd.LoadFromFile(b.info.Kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	file.AuthInfos[file.Contexts[file.CurrentContext].AuthInfo].Impersonate = user
	b.info.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(*file, b.info.Kubeconfig)).To(Succeed())
	return b
}

func (b borrowed) missingPermission(t *testing.T) {
	allButUpdate := rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list", "watch", "create", "patch", "delete"}}
	for user, c := range map[string]struct {
		rules []rbacv1.PolicyRule
		says  []string
	}{
		"visitor": {nil, []string{`resource "namespaces"`, "not the tool's fault"}},
		// Here it is the tool's own write that the server refuses.
		"no-updates": {[]rbacv1.PolicyRule{allButUpdate}, []string{`cannot update resource "deployments"`, "says nothing of the tool"}},
	} {
		outcome := b.as(t, user, c.rules...).start(t, harness.Specimen(t, "deployment", "v0.28", "put-unstructured"), "--timeout=10s").Finish(t)
		outcome.WantExit(t, 3)
		outcome.Want(t, harness.Want{Outcome: result.Inconclusive, Says: c.says})
	}
}

func (b borrowed) podSecurity(t *testing.T) {
	const restricted = `setup: [{object: {apiVersion: v1, kind: Namespace, metadata: {name: "${namespace}", labels: {pod-security.kubernetes.io/enforce: restricted}}}}]`
	outcome := b.start(t, harness.Narrowed(t, extend(t, "controller", "patch", restricted), "Pod, Deployment")).Finish(t)
	outcome.WantExit(t, 3)
	outcome.Want(t,
		harness.Want{Kind: "Pod", Outcome: result.Inconclusive, Says: []string{"no fault of the tool", "enforces Pod Security"}},
		harness.Want{Kind: "Deployment", Outcome: result.Pass})
}

func (b borrowed) killAndClean(t *testing.T) {
	g := NewWithT(t)
	run := b.start(t, extend(t, "webhook", "append", elsewhere), "--settle=10m")
	g.Eventually(run.Output).Should(ContainSubstring("testing"))
	clean := func() string {
		outcome := harness.Command(t, "clean", "--kubeconfig", b.info.Kubeconfig)
		outcome.WantExit(t, 0)
		return outcome.Output
	}
	// Nothing labels a fixture as the run's, and a tool may have put its finalizer there.
	held := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "held", Finalizers: []string{"example.test/dead-tool"}}}
	namespace := b.namespaceOf(t, run)
	g.Expect(b.client.CoreV1().ConfigMaps(namespace).Create(t.Context(), held, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(clean()).To(And(ContainSubstring("its process is running"), Not(MatchRegexp("Removed .*(ours|%s)", namespace))))
	g.Expect(run.Process.Kill()).To(Succeed())
	run.Finish(t)

	output := clean()
	g.Expect(output).To(HavePrefix("Removed mutatingwebhookconfigurations"))
	for _, name := range []string{"configmaps default/ours", "priorityclasses.scheduling.k8s.io ours", "namespaces " + namespace} {
		g.Expect(output).To(ContainSubstring("Removed " + name))
	}
}

func TestExistingIsNeverImplicit(t *testing.T) {
	asked := false
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked = true }))
	kubeconfig := filepath.Join(t.TempDir(), "config")
	g := NewWithT(t)
	g.Expect(os.WriteFile(kubeconfig, fmt.Appendf(nil,
		`--- {current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`+"\n", server.URL), 0o600)).To(Succeed())
	run := func(args string) *harness.Outcome {
		return harness.Start(t, []string{"KUBECONFIG=" + kubeconfig}, strings.Fields("run reloader --backend=existing "+args)...).Finish(t)
	}
	run("").WantExit(t, 2)
	server.Close()
	g.Expect(asked).To(BeFalse())

	named := run("--kubeconfig=" + kubeconfig)
	named.WantExit(t, 3)
	g.Expect(named.Output).To(ContainSubstring("connection refused"))
}
