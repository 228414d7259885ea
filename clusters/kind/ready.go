package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/health"
)

// waitUntilReady stands in for kind's own wait, which reports a timeout as success.
func waitUntilReady(ctx context.Context, client kubernetes.Interface, timeout time.Duration) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		err := checkReady(ctx, client)
		if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the cluster was not ready after %s: %w\n%s", timeout, cmp.Or(last, err), raiseTheLimit)
	}
	return err
}

func checkReady(ctx context.Context, client kubernetes.Interface) error {
	if err := client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
		return fmt.Errorf("the API server is not ready: %w", err)
	}
	if _, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{}); err != nil {
		return fmt.Errorf("the controller manager has not started: %w", err)
	}
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) == 0 {
		return errors.New("the kubelet has not registered its node")
	}
	conditions := nodes.Items[0].Status.Conditions
	i := slices.IndexFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	if i < 0 {
		return errors.New("the kubelet has not reported on its node")
	}
	if conditions[i].Status != corev1.ConditionTrue {
		return fmt.Errorf("the node is not ready: %s", conditions[i].Message)
	}
	return nil
}

// serverVersion fails if the server is not of the version asked for, which an image of the user's choice need not be.
func serverVersion(ctx context.Context, client kubernetes.Interface, asked clusters.Version) (string, error) {
	server, err := health.Identify(ctx, client.Discovery().RESTClient())
	if err != nil {
		return "", err
	}
	if !server.Is(asked) {
		return "", fmt.Errorf("it runs Kubernetes %s, not %s", server.GitVersion, asked)
	}
	return server.GitVersion, nil
}
