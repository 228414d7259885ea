//go:build e2e

package backends

import (
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/result"
)

// census remembers every pod of the run's namespace.
type census struct {
	sync.Mutex
	bound                   []string
	byControllers, declined int
}

func (c *census) see(pod *corev1.Pod) {
	if !strings.HasPrefix(pod.Namespace, "kubeskew-") {
		return
	}
	c.Lock()
	defer c.Unlock()
	if pod.Spec.NodeName != "" {
		c.bound = append(c.bound, pod.Name)
	}
	if metav1.GetControllerOf(pod) != nil {
		c.byControllers++
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Reason == corev1.PodReasonUnschedulable {
			c.declined++
		}
	}
}

// awaitScheduler returns once an ordinary pod is bound, which shows that a fixture's could be.
func awaitScheduler(t *testing.T, client kubernetes.Interface) {
	g, pods := NewWithT(t), client.CoreV1().Pods(metav1.NamespaceDefault)
	g.Eventually(client.CoreV1().ServiceAccounts("default").Get).WithArguments(t.Context(), "default", metav1.GetOptions{}).ShouldNot(BeNil())
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "ordinary"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}}
	g.Expect(pods.Create(t.Context(), pod, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Eventually(func() (*corev1.Pod, error) { return pods.Get(t.Context(), pod.Name, metav1.GetOptions{}) }, "3m", "100ms").
		Should(HaveField("Spec.NodeName", Not(BeEmpty())))
}

func TestControllersChangeNoVerdictAndStartNoPod(t *testing.T) {
	t.Parallel()
	var pods census
	b := borrow(t)
	b.registerNode(t)
	awaitScheduler(t, b.client)
	b.onPods(t, pods.see)
	// Every check and kind: any one fixture could be the one that a controller rewrites, or that gets a node.
	specimen := harness.Specimen(t, "controller", "v0.28", "put")
	beside := harness.Run(t, specimen, "--backend=existing", "--kubeconfig="+b.info.Kubeconfig)
	beside.WantExit(t, 1)
	beside.Want(t, typedPut...)
	beside.Want(t, harness.Want{Check: "preserve.status", Outcome: result.NotApplicable, Reason: result.StatusManaged})
	// The borrowed server has gates turned on, which kubeskew is not told and must not blame on the tool.
	beside.WantVerdictsOf(t, harness.Run(t, specimen, "--k8s=1.30", "--gates=default"), "preserve.status")

	g := NewWithT(t)
	pods.Lock()
	defer pods.Unlock()
	g.Expect(pods.byControllers).NotTo(BeZero(), "the controller manager took no part")
	g.Expect(pods.declined).NotTo(BeZero(), "the scheduler took no part")
	g.Expect(pods.bound).To(BeEmpty())
}
