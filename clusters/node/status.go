package node

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// hostIP, and the Pods' addresses after it, are in a range that is reserved for tests and is not routed.
const hostIP = "198.18.0.1"

// sigtermExitCode is that of a container that was stopped.
const sigtermExitCode = 143

// podStatus is the part of a status that the node writes. As a strategic merge patch, it leaves other fields and conditions alone.
type podStatus struct {
	ObservedGeneration         int64                    `json:"observedGeneration,omitempty"`
	Phase                      corev1.PodPhase          `json:"phase,omitempty"`
	Conditions                 []condition              `json:"conditions,omitempty"`
	HostIP                     string                   `json:"hostIP,omitempty"`
	HostIPs                    []corev1.HostIP          `json:"hostIPs,omitempty"`
	PodIP                      string                   `json:"podIP,omitempty"`
	PodIPs                     []corev1.PodIP           `json:"podIPs,omitempty"`
	StartTime                  *metav1.Time             `json:"startTime,omitempty"`
	InitContainerStatuses      []corev1.ContainerStatus `json:"initContainerStatuses,omitempty"`
	ContainerStatuses          []corev1.ContainerStatus `json:"containerStatuses,omitempty"`
	EphemeralContainerStatuses []corev1.ContainerStatus `json:"ephemeralContainerStatuses,omitempty"`
}

// A condition always has its reason and message, so that a patch clears the old ones.
type condition struct {
	Type               corev1.PodConditionType `json:"type"`
	Status             corev1.ConditionStatus  `json:"status"`
	Reason             string                  `json:"reason"`
	Message            string                  `json:"message"`
	LastTransitionTime metav1.Time             `json:"lastTransitionTime"`
}

var kubeletConditions = []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady}

// ofKubelet is the status without the conditions that others write, in a fixed order.
func (s podStatus) ofKubelet() podStatus {
	var own []condition
	for _, kind := range kubeletConditions {
		if found := s.condition(kind); found.Type != "" {
			own = append(own, found)
		}
	}
	s.Conditions = own
	return s
}

func (s podStatus) condition(kind corev1.PodConditionType) condition {
	for _, c := range s.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return condition{}
}

// runningStatus is what a kubelet reports once every container is up. It keeps the times that the Pod already has.
func runningStatus(p *pod, podIP string, now metav1.Time) podStatus {
	opened := p.conditionsToOpen(now)
	status := podStatus{
		ObservedGeneration: p.Generation,
		Phase:              corev1.PodRunning,
		HostIP:             hostIP,
		HostIPs:            []corev1.HostIP{{IP: hostIP}},
		PodIP:              podIP,
		PodIPs:             []corev1.PodIP{{IP: podIP}},
		StartTime:          p.Status.StartTime,
		Conditions: []condition{
			// A real scheduler's "unschedulable" may have come just after the binding.
			since(p, now, condition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue}),
			since(p, now, condition{Type: corev1.PodInitialized, Status: corev1.ConditionTrue}),
			since(p, now, condition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue}),
			since(p, now, readiness(p, opened)),
		},
	}
	status.Conditions = append(status.Conditions, opened...)
	if status.StartTime == nil {
		status.StartTime = &now
	}
	for _, c := range p.Spec.InitContainers {
		status.InitContainerStatuses = append(status.InitContainerStatuses, initContainerStatus(p, c, now))
	}
	for _, c := range p.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, runningContainer(p, c, p.Status.ContainerStatuses, now))
	}
	for _, c := range p.Spec.EphemeralContainers {
		debugger := runningContainer(p, c, p.Status.EphemeralContainerStatuses, now)
		debugger.Ready, debugger.Started, debugger.Resources = false, nil, nil
		status.EphemeralContainerStatuses = append(status.EphemeralContainerStatuses, debugger)
	}
	return status
}

// readiness waits for the Pod's readiness gates, except those that are being opened.
func readiness(p *pod, opened []condition) condition {
	known := podStatus{Conditions: slices.Concat(p.Status.Conditions, opened)}
	var waiting []string
	for _, gate := range p.Spec.ReadinessGates {
		if known.condition(gate.ConditionType).Status != corev1.ConditionTrue {
			waiting = append(waiting, fmt.Sprintf("the readiness gate %q is not True", gate.ConditionType))
		}
	}
	if len(waiting) == 0 {
		return condition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	}
	return condition{Type: corev1.PodReady, Status: corev1.ConditionFalse, Reason: "ReadinessGatesNotReady", Message: strings.Join(waiting, ", ")}
}

// since gives a condition the time at which it took its status.
func since(p *pod, now metav1.Time, c condition) condition {
	c.LastTransitionTime = now
	if before := p.Status.condition(c.Type); before.Status == c.Status {
		c.LastTransitionTime = before.LastTransitionTime
	}
	return c
}

func statusNamed(name string, statuses []corev1.ContainerStatus) corev1.ContainerStatus {
	at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name })
	if at < 0 {
		return corev1.ContainerStatus{Name: name}
	}
	return statuses[at]
}

// runningContainer starts a container, or restarts it if its image has changed.
func runningContainer(p *pod, c container, before []corev1.ContainerStatus, now metav1.Time) corev1.ContainerStatus {
	status := statusNamed(c.Name, before)
	if status.State.Running != nil && status.Image != c.Image {
		status.LastTerminationState = terminated(status, 0, now)
		status.State = corev1.ContainerState{}
		status.RestartCount++
	}
	if status.State.Running == nil {
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
		status.Image = c.Image
		status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(c.Image)))
		status.ContainerID = fmt.Sprintf("kubeskew://%x", sha256.Sum256(fmt.Appendln(nil, p.UID, c.Name, status.RestartCount)))
	}
	status.Ready, status.Started = true, new(true)
	// Without these, the server refuses to resize the Pod.
	status.Resources = &corev1.ResourceRequirements{Limits: c.Resources.Limits, Requests: c.Resources.Requests}
	status.AllocatedResources = c.Resources.Requests
	return status
}

// initContainerStatus has a sidecar running, and any other init container completed.
func initContainerStatus(p *pod, c container, now metav1.Time) corev1.ContainerStatus {
	if before := statusNamed(c.Name, p.Status.InitContainerStatuses); before.State.Terminated != nil {
		return before
	}
	status := runningContainer(p, c, p.Status.InitContainerStatuses, now)
	if c.RestartPolicy != corev1.ContainerRestartPolicyAlways {
		status.State, status.Started = terminated(status, 0, now), new(false)
	}
	return status
}

func terminated(running corev1.ContainerStatus, exitCode int32, now metav1.Time) corev1.ContainerState {
	reason := "Completed"
	if exitCode != 0 {
		reason = "Error"
	}
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: exitCode, Reason: reason, ContainerID: running.ContainerID,
		StartedAt: running.State.Running.StartedAt, FinishedAt: now,
	}}
}

// stoppedStatus is what a kubelet reports of a Pod that it has stopped for its deletion.
func stoppedStatus(p *pod, now metav1.Time) podStatus {
	stop := func(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
		statuses = slices.Clone(statuses)
		for i, status := range statuses {
			if status.State.Running != nil {
				statuses[i].State = terminated(status, sigtermExitCode, now)
				statuses[i].Ready, statuses[i].Started = false, new(false)
			}
		}
		return statuses
	}
	return podStatus{
		Phase: corev1.PodFailed,
		Conditions: []condition{
			since(p, now, condition{Type: corev1.ContainersReady, Status: corev1.ConditionFalse, Reason: "PodFailed"}),
			since(p, now, condition{Type: corev1.PodReady, Status: corev1.ConditionFalse, Reason: "PodFailed"}),
		},
		InitContainerStatuses:      stop(p.Status.InitContainerStatuses),
		ContainerStatuses:          stop(p.Status.ContainerStatuses),
		EphemeralContainerStatuses: stop(p.Status.EphemeralContainerStatuses),
	}
}
