package node

import (
	"context"
	"fmt"
	"runtime"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
)

// fixtureLabel is in the node selector of every fixture. No real node has it.
const fixtureLabel = "kubeskew.io/no-such-node"

const (
	heartbeatInterval = 10 * time.Second
	// heartbeatGrace is how long a cluster waits, by default, before it takes a silent node for dead.
	heartbeatGrace = 40 * time.Second
	requestTimeout = 20 * time.Second
)

// A registration is the Node object.
type registration struct {
	nodes   dynamic.ResourceInterface
	cluster clusters.Info
	runID   string
}

func newRegistration(client dynamic.Interface, cluster clusters.Info, runID string) *registration {
	return &registration{client.Resource(corev1.SchemeGroupVersion.WithResource("nodes")), cluster, runID}
}

// manifest has no address, so that nothing in a real cluster routes to the node or scrapes it.
func (r *registration) manifest() *unstructured.Unstructured {
	labels := map[string]any{
		clusters.RunLabel:                r.runID,
		corev1.LabelHostname:             Name(r.runID),
		corev1.LabelNodeExcludeBalancers: "true",
		// A DaemonSet gets a Pod only for a node that it selects. These are what the fixtures ask for.
		fixtureLabel:       "true",
		"example.com/disk": "fast",
		"example.com/zone": "east",
	}
	capacity := map[string]any{"cpu": "1k", "memory": "1Pi", "ephemeral-storage": "1Pi", "pods": "100k"}
	if r.cluster.HasNodes {
		// A taint would keep the fixtures' DaemonSets away too, and every DaemonSet tolerates a cordon.
		// But no scheduler puts a Pod, whatever it tolerates, on a node that has room for none.
		capacity["pods"] = "0"
	} else {
		// In a real cluster these would draw its own DaemonSets, such as kube-proxy.
		labels[corev1.LabelOSStable], labels[corev1.LabelArchStable] = "linux", runtime.GOARCH
	}
	ready := readyCondition()
	ready["lastTransitionTime"] = ready["lastHeartbeatTime"]
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       "Node",
		"metadata":   map[string]any{"name": Name(r.runID), "labels": labels},
		"spec":       map[string]any{"unschedulable": r.cluster.HasNodes},
		"status": map[string]any{
			"capacity":   capacity,
			"conditions": []any{ready},
			"nodeInfo":   map[string]any{"kubeletVersion": r.cluster.ServerVersion, "operatingSystem": "linux", "architecture": runtime.GOARCH},
		},
	}}
}

func readyCondition() map[string]any {
	return map[string]any{
		"type": "Ready", "status": "True", "reason": "KubeletReady", "message": "kubeskew simulates this node",
		"lastHeartbeatTime": time.Now().UTC().Format(time.RFC3339),
	}
}

func (r *registration) register(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := r.nodes.Create(ctx, r.manifest(), metav1.CreateOptions{}); err != nil {
		return err
	}
	// Admission taints a new node as not ready, and there may be no controller to take that off.
	_, err := patch(ctx, r.nodes, Name(r.runID), map[string]any{"spec": map[string]any{"taints": nil}})
	return err
}

// sendHeartbeats keeps the node lifecycle controller from evicting the node's Pods.
func (r *registration) sendHeartbeats(ctx context.Context) error {
	lastHeard := time.Now()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(heartbeatInterval):
		}
		switch err := r.sendHeartbeat(ctx); {
		case err == nil:
			lastHeard = time.Now()
		case apierrors.IsNotFound(err), time.Since(lastHeard) > heartbeatGrace:
			return fmt.Errorf("its heartbeat failed: %w", err)
		}
	}
}

func (r *registration) sendHeartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatInterval)
	defer cancel()
	status := map[string]any{"conditions": []any{readyCondition()}}
	_, err := patch(ctx, r.nodes, Name(r.runID), map[string]any{"status": status}, "status")
	return err
}

func (r *registration) remove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := r.nodes.Delete(ctx, Name(r.runID), metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("removing the Node %s: %w", Name(r.runID), err)
	}
	return nil
}
