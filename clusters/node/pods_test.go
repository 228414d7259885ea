//go:build e2e

package node_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/clusters/node"
	"github.com/kubeskew/kubeskew/fixtures"
)

// createPod makes a plain fixture's Pod, after an edit if there is one.
func (w *world) createPod(author client.Client, name string, edit func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{}
	w.Expect(author.Scheme().Convert(fixtures.Build(podKind, name, namespace, nil).Object, pod, nil)).To(Succeed())
	if edit != nil {
		edit(pod)
	}
	w.Expect(author.Create(w.ctx, pod)).To(Succeed())
	return pod
}

func (w *world) latest(pod *corev1.Pod) *corev1.Pod {
	latest := &corev1.Pod{}
	w.Expect(w.kubeskew.Get(w.ctx, client.ObjectKeyFromObject(pod), latest)).To(Succeed())
	return latest
}

func (w *world) await(pod *corev1.Pod) AsyncAssertion {
	return w.Eventually(w.latest, patience, polling).WithArguments(pod)
}

func (w *world) patch(pod *corev1.Pod, subresource, body string) {
	patch := client.RawPatch(types.StrategicMergePatchType, []byte(body))
	w.Expect(w.tool.SubResource(subresource).Patch(w.ctx, pod, patch)).To(Succeed())
}

func haveReady(status corev1.ConditionStatus) OmegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", corev1.PodReady), HaveField("Status", status))))
}

func TestAPodsLife(t *testing.T) {
	t.Parallel()
	w := withControllers(t, 34)
	fixture := w.createPod(w.kubeskew, "fixture", nil)
	pod := w.createPod(w.tool, "gated", func(pod *corev1.Pod) {
		pod.Finalizers = []string{"example.org/tool"}
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.org/quota"}}
		pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.org/warm"}}
	})
	w.await(w.createPod(w.tool, "later", nil)).Should(haveReady(corev1.ConditionTrue))
	w.Expect(w.latest(pod).ResourceVersion).To(Equal(pod.ResourceVersion), "a Pod with a scheduling gate is left alone")

	w.Expect(w.tool.Patch(w.ctx, pod, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"schedulingGates": null}}`)))).To(Succeed())
	w.await(pod).Should(And(haveReady(corev1.ConditionFalse), HaveField("Spec.NodeName", node.Name(runID))))
	w.patch(pod, "status", `{"status": {"conditions": [{"type": "example.org/warm", "status": "True"}]}}`)
	w.await(pod).Should(haveReady(corev1.ConditionTrue))
	w.Expect(w.latest(pod).ManagedFields).To(ContainElement(HaveField("Manager", node.UserAgent)))

	w.patch(pod, "ephemeralcontainers", `{"spec": {"ephemeralContainers": [{"name": "debugger", "image": "debugger"}]}}`)
	w.await(pod).Should(HaveField("Status.EphemeralContainerStatuses", HaveLen(1)))
	newImage := client.RawPatch(types.StrategicMergePatchType, []byte(`{"spec": {"containers": [{"name": "app", "image": "app:2"}]}}`))
	w.Expect(w.tool.Patch(w.ctx, pod, newImage)).To(Succeed())
	w.await(pod).Should(HaveField("Status.ContainerStatuses", ConsistOf(And(HaveField("Image", "app:2"), HaveField("RestartCount", int32(1))))))

	w.Expect(w.tool.Delete(w.ctx, pod)).To(Succeed())
	w.await(pod).Should(And(HaveField("Status.Phase", corev1.PodFailed), HaveField("DeletionGracePeriodSeconds", new(int64(0)))))
	w.Expect(w.latest(fixture).ResourceVersion).To(Equal(fixture.ResourceVersion), "a fixture is left alone")
}
