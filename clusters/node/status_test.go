package node

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubeskew/kubeskew/clusters"
)

var (
	earlier = metav1.NewTime(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
	later   = metav1.NewTime(earlier.Add(time.Minute))
)

func podFrom(t *testing.T, manifest string) *pod {
	g, whole := NewWithT(t), &unstructured.Unstructured{}
	g.Expect(utilyaml.Unmarshal([]byte("---\n"+manifest), &whole.Object)).To(Succeed())
	read, err := readPod(whole)
	g.Expect(err).NotTo(HaveOccurred())
	return read.(*pod)
}

// runningPod has one container of each sort.
func runningPod(t *testing.T) *pod {
	p := podFrom(t, `{metadata: {uid: u, generation: 2}, spec: {
	  initContainers: [{name: setup, image: "setup:1"}, {name: sidecar, image: "sidecar:1", restartPolicy: Always}],
	  containers: [{name: app, image: "app:1", resources: {requests: {cpu: 5m}}, fieldOfTheFuture: true}],
	  ephemeralContainers: [{name: debugger, image: "debugger:1"}]}}`)
	p.Status = runningStatus(p, "198.19.0.1", earlier)
	return p
}

func TestEachSortOfContainerGetsAKubeletsStatus(t *testing.T) {
	g, status := NewWithT(t), runningPod(t).Status
	g.Expect(status).To(And(HaveField("Phase", corev1.PodRunning), HaveField("StartTime", &earlier),
		HaveField("PodIP", "198.19.0.1"), HaveField("HostIP", hostIP), HaveField("ObservedGeneration", int64(2))))
	g.Expect(status.Conditions).To(And(HaveLen(len(kubeletConditions)), HaveEach(HaveField("Status", corev1.ConditionTrue))))

	running := HaveField("State.Running.StartedAt", earlier)
	up := And(running, HaveField("Ready", true), HaveField("Started", new(true)))
	completed := And(HaveField("State.Terminated.Reason", "Completed"), HaveField("Ready", true), HaveField("Started", new(false)))
	g.Expect(status.InitContainerStatuses).To(HaveExactElements(completed, up))
	g.Expect(status.ContainerStatuses).To(HaveExactElements(And(up, HaveField("Image", "app:1"))))
	g.Expect(status.ContainerStatuses[0].Resources.Requests.Cpu().String()).To(Equal("5m"))
	g.Expect(status.EphemeralContainerStatuses).To(HaveExactElements(And(running, HaveField("Ready", false))))
}

func TestAnUnchangedPodNeedsNoWrite(t *testing.T) {
	p := runningPod(t)
	p.Status.Conditions = append([]condition{{Type: "example.org/theirs", Status: corev1.ConditionTrue}}, p.Status.Conditions...)
	NewWithT(t).Expect(runningStatus(p, p.Status.PodIP, later)).To(Equal(p.Status.ofKubelet()))
}

func TestANewImageRestartsOnlyAContainerThatRuns(t *testing.T) {
	g, p := NewWithT(t), runningPod(t)
	p.Spec.InitContainers[0].Image, p.Spec.Containers[0].Image = "setup:2", "app:2"
	status := runningStatus(p, p.Status.PodIP, later)
	g.Expect(status.InitContainerStatuses).To(Equal(p.Status.InitContainerStatuses))

	before := p.Status.ContainerStatuses[0]
	g.Expect(status.ContainerStatuses[0]).To(And(
		HaveField("Image", "app:2"), HaveField("RestartCount", int32(1)), HaveField("State.Running.StartedAt", later),
		HaveField("ImageID", Not(Equal(before.ImageID))), HaveField("ContainerID", Not(Equal(before.ContainerID))),
		HaveField("LastTerminationState.Terminated.ContainerID", before.ContainerID)))
}

func TestReadyWaitsForReadinessGates(t *testing.T) {
	g, p := NewWithT(t), runningPod(t)
	p.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.org/warm"}}
	p.Status = runningStatus(p, p.Status.PodIP, earlier)
	g.Expect(p.Status.condition(corev1.PodReady)).To(And(HaveField("Status", corev1.ConditionFalse), HaveField("Reason", "ReadinessGatesNotReady")))
	g.Expect(p.Status.condition(corev1.ContainersReady).Status).To(Equal(corev1.ConditionTrue))

	p.Status.Conditions = append(p.Status.Conditions, condition{Type: "example.org/warm", Status: corev1.ConditionTrue})
	g.Expect(runningStatus(p, p.Status.PodIP, later).condition(corev1.PodReady)).To(Equal(
		condition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: later}))
}

func TestAFixturesReadinessGateOpensInTheSameWrite(t *testing.T) {
	g, p := NewWithT(t), runningPod(t)
	p.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/warm"}}
	status := runningStatus(p, p.Status.PodIP, later)
	g.Expect(status.condition("example.com/warm").Status).To(Equal(corev1.ConditionTrue))
	g.Expect(status.condition(corev1.PodReady).Status).To(Equal(corev1.ConditionTrue))
}

func TestAStoppedPodHasNothingRunning(t *testing.T) {
	g, p := NewWithT(t), runningPod(t)
	status := stoppedStatus(p, later)
	g.Expect(status.Phase).To(Equal(corev1.PodFailed))
	g.Expect(status.condition(corev1.PodReady).Status).To(Equal(corev1.ConditionFalse))
	stopped := HaveField("State.Terminated.ExitCode", int32(sigtermExitCode))
	g.Expect(status.InitContainerStatuses).To(HaveExactElements(Equal(p.Status.InitContainerStatuses[0]), stopped))
	g.Expect(status.ContainerStatuses).To(HaveExactElements(stopped))
	g.Expect(p.Status.ContainerStatuses[0].State.Running).NotTo(BeNil(), "the informer's copy must not change")
}

func TestWhichPodsAreSimulated(t *testing.T) {
	const (
		selects    = `nodeSelector: {kubeskew.io/no-such-node: "true"}`
		containers = `fieldsV1: {"f:spec": {"f:containers": {}}}`
		labels     = `fieldsV1: {"f:metadata": {"f:labels": {}}}`
	)
	for _, c := range []struct {
		name, manager, fields, spec string
		alone, besideRealNodes      bool
	}{
		{"a workload's", "kube-controller-manager", containers, selects, true, true},
		{"one that could run on a real node", "tool", containers, "", true, false},
		{"one that names another node", "tool", containers, selects + ", nodeName: real", true, false},
		{"one on another run's node", "kube-controller-manager", containers, "nodeName: " + Name("other"), true, true},
		{"one that the scenario only labelled", clusters.UserAgent, labels, selects, true, true},
		{"a fixture", clusters.UserAgent, containers, selects, false, false},
		{"a profile's", clusters.ProfileFieldManager, containers, selects, false, false},
	} {
		p := podFrom(t, "{metadata: {managedFields: [{manager: "+c.manager+", "+c.fields+"}]}, spec: {"+c.spec+"}}")
		NewWithT(t).Expect(p.isSimulated(clusters.Info{})).To(Equal(c.alone), c.name)
		NewWithT(t).Expect(p.isSimulated(clusters.Info{HasNodes: true})).To(Equal(c.besideRealNodes), c.name)
	}
}

func TestOnlyADaemonSetsPodGoesToTheNodeThatItNames(t *testing.T) {
	const spec = `spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [named]}]}]}}}}`
	for owner, want := range map[string]string{"DaemonSet": "named", "ReplicaSet": ""} {
		p := podFrom(t, "{metadata: {ownerReferences: [{kind: "+owner+", controller: true}]}, "+spec+"}")
		NewWithT(t).Expect(p.daemonNode()).To(Equal(want))
	}
}
