package driver

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/timeline"
)

func TestOnlyAFreshEventOfItsOwnWorkloadsCountsAgainstARollout(t *testing.T) {
	g := NewWithT(t)
	failed := func(workload string, count int32) []corev1.Event {
		return []corev1.Event{{
			ObjectMeta: metav1.ObjectMeta{Name: workload + ".1"}, InvolvedObject: corev1.ObjectReference{Name: workload},
			Count: count, Message: "denied",
		}}
	}
	workloads := []timeline.Workload{{Name: "server"}}
	g.Expect(failuresOf(workloads, failed("server-5d8f", 1), nil)).To(ConsistOf("denied"))
	g.Expect(failuresOf(workloads, failed("other", 1), nil)).To(BeEmpty())
	g.Expect(failuresOf(workloads, failed("server", 1), failed("server", 1))).To(BeEmpty(), "a rollout has completed since")
	g.Expect(failuresOf(workloads, failed("server", 2), failed("server", 1))).To(ConsistOf("denied"), "it has happened again")
}
