package kindtest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// registerNode adds a ready Node with room for any pod.
func registerNode(ctx context.Context, client kubernetes.Interface, name string) error {
	room := corev1.ResourceList{"cpu": resource.MustParse("1000"), "memory": resource.MustParse("1000Gi"),
		"ephemeral-storage": resource.MustParse("1000Gi"), "pods": resource.MustParse("1000")}
	_, err := client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		}},
		Status: corev1.NodeStatus{Capacity: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Admission taints a new node as not ready.
	_, err = client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, []byte(`{"spec":{"taints":null}}`), metav1.PatchOptions{})
	return err
}

// kubelet plays the kubelet and the workload controllers together. It runs a
// Deployment of an image that the node has as one local process, with the
// token of its service account, and marks it available.
type kubelet struct {
	node   *node
	config *rest.Config
	client kubernetes.Interface
}

func (k *kubelet) run() {
	ctx := k.node.running
	deployments, err := k.client.AppsV1().Deployments(metav1.NamespaceAll).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		k.report(err)
		return
	}
	defer deployments.Stop()
	stops := map[types.UID]context.CancelFunc{}
	for event := range deployments.ResultChan() {
		deployment, ok := event.Object.(*appsv1.Deployment)
		if !ok {
			continue
		}
		k.node.mutex.Lock()
		program := k.node.images[deployment.Spec.Template.Spec.Containers[0].Image]
		k.node.mutex.Unlock()
		stop, started := stops[deployment.UID]
		switch {
		case started && (event.Type == watch.Deleted || *deployment.Spec.Replicas == 0):
			stop()
		case !started && program != "":
			var pod context.Context
			pod, stops[deployment.UID] = context.WithCancel(ctx)
			k.node.processes.Go(func() {
				// Its account or its role may be applied after it, and a pod is tried until it runs.
				wait.UntilWithContext(pod, func(ctx context.Context) { k.report(k.runPod(ctx, deployment, program)) }, 200*time.Millisecond)
			})
		}
	}
}

func (k *kubelet) report(err error) {
	if err != nil && k.node.running.Err() == nil {
		k.node.engine.t.Logf("stand-in kubelet: %v", err)
	}
}

func (k *kubelet) runPod(ctx context.Context, deployment *appsv1.Deployment, program string) error {
	name := deployment.Namespace + "_" + deployment.Name
	kubeconfig := filepath.Join(filepath.Dir(k.node.logDir()), name+".kubeconfig")
	if err := k.writeCredentials(ctx, deployment, kubeconfig); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(k.node.logDir(), name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	container := deployment.Spec.Template.Spec.Containers[0]
	cmd := exec.Command(program, container.Args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, []string{"KUBECONFIG=" + kubeconfig}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" {
			variable.Value = deployment.Namespace
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		for i, arg := range cmd.Args {
			cmd.Args[i] = strings.ReplaceAll(arg, "$("+variable.Name+")", variable.Value)
		}
	}
	running, err := process.Start(cmd)
	if err != nil {
		return err
	}
	defer running.Stop(0)
	const available = `{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": [{"type": "Available", "status": "True"}]}}`
	if _, err := k.client.AppsV1().Deployments(deployment.Namespace).
		Patch(ctx, deployment.Name, types.MergePatchType, []byte(available), metav1.PatchOptions{}, "status"); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-running.Done():
	}
	return nil
}

func (k *kubelet) writeCredentials(ctx context.Context, deployment *appsv1.Deployment, kubeconfig string) error {
	account := cmp.Or(deployment.Spec.Template.Spec.ServiceAccountName, "default")
	token, err := k.client.CoreV1().ServiceAccounts(deployment.Namespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": {Server: k.config.Host, CertificateAuthorityData: k.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod", Namespace: deployment.Namespace}},
		CurrentContext: "pod",
	}, kubeconfig)
}
