package node

import (
	"bytes"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/clusters"
)

// A pod is the little that the node reads of a Pod. It is never sent back.
type pod struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              podSpec   `json:"spec"`
	Status            podStatus `json:"status"`

	// IsFixture says that kubeskew made the Pod itself. The scenario or the profile then writes its status.
	IsFixture bool `json:"-"`
}

type podSpec struct {
	NodeName     string            `json:"nodeName"`
	NodeSelector map[string]string `json:"nodeSelector"`
	Affinity     struct {
		NodeAffinity corev1.NodeAffinity `json:"nodeAffinity"`
	} `json:"affinity"`
	HostNetwork         bool                       `json:"hostNetwork"`
	SchedulingGates     []corev1.PodSchedulingGate `json:"schedulingGates"`
	ReadinessGates      []corev1.PodReadinessGate  `json:"readinessGates"`
	InitContainers      []container                `json:"initContainers"`
	Containers          []container                `json:"containers"`
	EphemeralContainers []container                `json:"ephemeralContainers"`
}

type container struct {
	Name          string                        `json:"name"`
	Image         string                        `json:"image"`
	RestartPolicy corev1.ContainerRestartPolicy `json:"restartPolicy"`
	Resources     struct {
		Limits   corev1.ResourceList `json:"limits"`
		Requests corev1.ResourceList `json:"requests"`
	} `json:"resources"`
}

// readPod is an informer's transform, so that its cache holds no whole Pods.
func readPod(object any) (any, error) {
	whole, isWhole := object.(*unstructured.Unstructured)
	if !isWhole {
		return object, nil
	}
	p := &pod{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, p); err != nil {
		return nil, err
	}
	p.IsFixture = slices.ContainsFunc(p.ManagedFields, isKubeskewsCreation)
	p.ManagedFields, p.Annotations = nil, nil
	return p, nil
}

// isKubeskewsCreation goes by who wrote the containers. Labels cannot tell, since a workload's Pods
// inherit them, and nor can owners, since some Pod fixtures have one.
func isKubeskewsCreation(entry metav1.ManagedFieldsEntry) bool {
	isKubeskews := entry.Manager == clusters.UserAgent || entry.Manager == clusters.ProfileFieldManager
	return isKubeskews && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:containers"`))
}

// isSimulated says whether the node is to run a Pod. Beside real nodes it takes only those that can run on
// none of them, and leaves the rest, such as an installed tool's own, to the scheduler.
func (p *pod) isSimulated(cluster clusters.Info) bool {
	switch {
	case strings.HasPrefix(p.Spec.NodeName, namePrefix):
		return true
	case p.IsFixture:
		return false
	case cluster.HasNodes:
		return p.Spec.NodeName == "" && p.Spec.NodeSelector[fixtureLabel] != ""
	}
	return true
}

// daemonNode is the node for which a DaemonSet made the Pod, or "". That may be the node of another
// run on the same cluster. The DaemonSet would delete a Pod that was bound to any other.
func (p *pod) daemonNode() string {
	owner := metav1.GetControllerOfNoCopy(p)
	required := p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if owner == nil || owner.Kind != "DaemonSet" || required == nil {
		return ""
	}
	for _, term := range required.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

func (p *pod) hasEnded() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}
