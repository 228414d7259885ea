//go:build e2e

package node_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/clusters/node"
	"github.com/kubeskew/kubeskew/fixtures"
)

var v130 = clusters.Version{Minor: 30}

func borrow(t *testing.T, kubeconfig string) clusters.Cluster {
	g := NewWithT(t)
	backend, err := existing.New(t.Context(), existing.Target{Kubeconfig: kubeconfig}, "")
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := backend.Start(t.Context(), clusters.Spec{Version: v130}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return cluster
}

// The scheduler and all of the controllers run here, as on kind, and the simulated node is the only one.
func TestBesideASchedulerTheNodeRunsOnlyTheRunsPods(t *testing.T) {
	t.Parallel()
	kubeconfig := clustertest.Start(t, clusters.Spec{Version: v130, Gates: fixtures.Gates(v130.Minor)}).Info().Kubeconfig
	clustertest.StartControllers(t, v130, kubeconfig)
	w := newWorld(t, borrow(t, kubeconfig))
	all := workloads(v130.Minor)
	for _, workload := range all {
		w.Expect(w.kubeskew.Create(w.ctx, workload)).To(Succeed())
	}
	for _, workload := range all {
		w.Eventually(w.readyReplicas, patience, polling).WithArguments(workload).Should(BeNumerically(">", 0), workload.GetName())
	}

	tolerateAll := func(pod *corev1.Pod) {
		pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	theirs := w.createPod(w.tool, "theirs", func(pod *corev1.Pod) {
		tolerateAll(pod)
		pod.Namespace = metav1.NamespaceDefault
	})
	installedTool := w.createPod(w.tool, "installed-tool", func(pod *corev1.Pod) {
		tolerateAll(pod)
		pod.Spec.NodeSelector = nil
	})
	for _, pod := range []*corev1.Pod{theirs, installedTool} {
		w.await(pod).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", corev1.PodReasonUnschedulable))))
	}

	simulated := &corev1.Node{}
	getNode := func() error { return w.kubeskew.Get(w.ctx, client.ObjectKey{Name: node.Name(runID)}, simulated) }
	// The node lifecycle controller gives a silent node 40 seconds, and looks every five.
	w.Consistently(func() ([]corev1.NodeCondition, error) {
		err := getNode()
		return simulated.Status.Conditions, err
	}, "50s", "1s").Should(ConsistOf(HaveField("Status", corev1.ConditionTrue)))
	w.Expect(simulated.Spec.Taints).To(ConsistOf(HaveField("Key", corev1.TaintNodeUnschedulable)), "that controller is at work")
	w.Expect([]*corev1.Pod{w.latest(theirs), w.latest(installedTool)}).To(HaveEach(HaveField("Spec.NodeName", "")))

	w.Expect(w.cluster.Lost()).NotTo(Receive())
	w.Expect(w.cluster.Stop(w.ctx)).To(Succeed())
	w.Expect(getNode()).To(MatchError(apierrors.IsNotFound, "not found"))
}

func TestANodeThatMayNotBindPodsLosesTheCluster(t *testing.T) {
	t.Parallel()
	admin := clustertest.Start(t, clusters.Spec{Version: v130}).Info()
	g := NewWithT(t)
	config, err := admin.RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	owner, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	named := metav1.ObjectMeta{Name: "tester"}
	g.Expect(owner.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{"*"}, Verbs: []string{"*"},
		Resources: []string{"nodes", "nodes/status", "namespaces", "pods", "pods/status", "serviceaccounts", "configmaps", "secrets",
			"services", "endpoints", "persistentvolumeclaims", "storageclasses", "priorityclasses", "runtimeclasses"},
	}}})).To(Succeed())
	g.Expect(owner.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: named.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: named.Name}},
	})).To(Succeed())

	file, err := clientcmd.LoadFromFile(admin.Kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	file.AuthInfos[file.CurrentContext].Impersonate = named.Name
	kubeconfig := t.TempDir() + "/kubeconfig"
	g.Expect(clientcmd.WriteToFile(*file, kubeconfig)).To(Succeed())
	cluster := borrow(t, kubeconfig)
	config, err = cluster.Info().RESTConfig()
	g.Expect(err).NotTo(HaveOccurred())
	tester, err := client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(func() error { return tester.List(t.Context(), &corev1.NodeList{}) }, patience).Should(Succeed())

	w := newWorld(t, cluster)
	w.createPod(w.tool, "unbound", nil)
	w.Eventually(w.cluster.Lost(), patience).Should(Receive(MatchError(MatchRegexp(`^the simulated node: .*cannot create resource "pods/binding"`))))
}
