//go:build e2e

package backends

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// registerNode adds a ready Node with room for any pod.
func (b borrowed) registerNode(t *testing.T) {
	g, nodes, plenty := NewWithT(t), b.client.CoreV1().Nodes(), resource.MustParse("1T")
	g.Expect(nodes.Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: map[string]string{corev1.LabelHostname: "node", corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}},
		Status: corev1.NodeStatus{
			Capacity:   corev1.ResourceList{"cpu": plenty, "memory": plenty, "ephemeral-storage": plenty, "pods": resource.MustParse("1000")},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	// Admission taints a new node as not ready.
	g.Expect(nodes.Patch(t.Context(), "node", types.MergePatchType, []byte(`{"spec":{"taints":null}}`), metav1.PatchOptions{})).Error().NotTo(HaveOccurred())
}

func (b borrowed) onPods(t *testing.T, see func(*corev1.Pod)) {
	informer := informers.NewSharedInformerFactory(b.client, 0).Core().V1().Pods().Informer()
	_ = informer.SetWatchErrorHandler(func(*cache.Reflector, error) {})
	handle := func(object any) {
		if pod, isPod := object.(*corev1.Pod); isPod {
			see(pod)
		}
	}
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: handle, UpdateFunc: func(_, pod any) { handle(pod) }, DeleteFunc: handle})
	go informer.RunWithContext(t.Context())
}

// playKubelet runs each pod that gets the node as a local process of one program, with the token of its service account.
func (b borrowed) playKubelet(t *testing.T, program string) {
	b.registerNode(t)
	dir, stops := t.TempDir(), map[types.UID]context.CancelFunc{}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	b.onPods(t, func(pod *corev1.Pod) {
		switch stop, started := stops[pod.UID]; {
		case started && pod.DeletionTimestamp != nil:
			stop()
			_ = b.client.CoreV1().Pods(pod.Namespace).Delete(t.Context(), pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
		case !started && pod.Spec.NodeName != "":
			var ctx context.Context
			ctx, stops[pod.UID] = context.WithCancel(t.Context())
			running.Go(func() { b.runPod(ctx, pod, program, filepath.Join(dir, string(pod.UID))) })
		}
	})
}

func (b borrowed) runPod(ctx context.Context, pod *corev1.Pod, program, kubeconfig string) {
	token, err := b.client.CoreV1().ServiceAccounts(pod.Namespace).CreateToken(ctx, pod.Spec.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return
	}
	config, _ := b.info.RESTConfig()
	_ = clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod"}},
		CurrentContext: "pod",
	}, kubeconfig)
	container, lastState := pod.Spec.Containers[0], "{}"
	for restarts := 0; ctx.Err() == nil; restarts++ {
		status := fmt.Sprintf(`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}],
			"containerStatuses": [{"name": %q, "restartCount": %d, "state": {"running": {}}, "lastState": %s}]}}`, container.Name, restarts, lastState)
		_, _ = b.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
		cmd := exec.CommandContext(ctx, program, strings.Fields(strings.ReplaceAll(strings.Join(container.Args, " "), "$(NAMESPACE)", pod.Namespace))...)
		cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
		_ = cmd.Run()
		lastState = fmt.Sprintf(`{"terminated": {"exitCode": %d, "reason": "Error"}}`, cmd.ProcessState.ExitCode())
		time.Sleep(time.Second)
	}
}
