package node

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
)

var podsResource = corev1.SchemeGroupVersion.WithResource("pods")

// A kubelet takes Pods through their life, from binding to deletion.
type kubelet struct {
	client  dynamic.Interface
	cluster clusters.Info
	runID   string
	log     *log.Logger

	// addresses counts the Pod IPs that were given out.
	addresses atomic.Uint32
	// written holds, by UID, the resource version that the last status patch left. An older
	// server drops some fields of the patch, which must not be a reason to send it again.
	written sync.Map
}

func newKubelet(client dynamic.Interface, cluster clusters.Info, runID string, log *log.Logger) *kubelet {
	return &kubelet{client: client, cluster: cluster, runID: runID, log: log}
}

// advance takes a Pod one step further. The change that it makes brings the Pod back for the next.
func (k *kubelet) advance(ctx context.Context, p *pod) error {
	switch {
	case !p.isSimulated(k.cluster):
		return nil
	case p.DeletionTimestamp != nil:
		return k.finishDeletion(ctx, p)
	case p.hasEnded():
		return nil
	case len(p.Spec.SchedulingGates) > 0:
		return k.openSchedulingGates(ctx, p)
	case p.Spec.NodeName == "":
		return k.bind(ctx, p)
	}
	status := runningStatus(p, k.addressOf(p), metav1.Now())
	lastWritten, _ := k.written.Load(p.UID)
	if lastWritten == p.ResourceVersion || equality.Semantic.DeepEqual(status, p.Status.ofKubelet()) {
		return nil
	}
	return k.writeStatus(ctx, p, status)
}

func (k *kubelet) podsBeside(p *pod) dynamic.ResourceInterface {
	return k.client.Resource(podsResource).Namespace(p.Namespace)
}

func (k *kubelet) bind(ctx context.Context, p *pod) error {
	binding := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       "Binding",
		"metadata":   map[string]any{"name": p.Name, "uid": string(p.UID)},
		"target":     map[string]any{"kind": "Node", "name": cmp.Or(p.daemonNode(), Name(k.runID))},
	}}
	_, err := k.podsBeside(p).Create(ctx, binding, metav1.CreateOptions{}, "binding")
	return err
}

func (k *kubelet) addressOf(p *pod) string {
	switch {
	case p.Status.PodIP != "":
		return p.Status.PodIP
	case p.Spec.HostNetwork:
		return hostIP
	}
	number := k.addresses.Add(1)
	return fmt.Sprintf("198.19.%d.%d", byte(number>>8), byte(number))
}

// writeStatus gets a conflict if the Pod has changed since it was read.
func (k *kubelet) writeStatus(ctx context.Context, p *pod, status podStatus) error {
	body := map[string]any{"metadata": map[string]any{"resourceVersion": p.ResourceVersion}, "status": status}
	stored, err := patch(ctx, k.podsBeside(p), p.Name, body, "status")
	if err == nil {
		k.written.Store(p.UID, stored.GetResourceVersion())
	}
	return err
}

// finishDeletion ends the grace period at once.
func (k *kubelet) finishDeletion(ctx context.Context, p *pod) error {
	// A finalizer's owner, such as the Job controller, may wait for the Pod to end.
	if len(p.Finalizers) > 0 && !p.hasEnded() {
		return k.writeStatus(ctx, p, stoppedStatus(p, metav1.Now()))
	}
	if grace := p.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	atOnce := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &p.UID}}
	return k.podsBeside(p).Delete(ctx, p.Name, atOnce)
}

func patch(ctx context.Context, api dynamic.ResourceInterface, name string, body map[string]any, subresource ...string) (*unstructured.Unstructured, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return api.Patch(ctx, name, types.StrategicMergePatchType, text, metav1.PatchOptions{}, subresource...)
}
