package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/auditlog"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

const (
	// installTimeout leaves room for pulling images.
	installTimeout = 5 * time.Minute
	// auditLag is how long after a response its audit event may come.
	auditLag = 500 * time.Millisecond
)

// An account is a service account that one of the tool's workloads runs as.
type account struct{ namespace, name string }

// install puts the tool into the cluster. No proxy is in front of it, so the audit log tells what it does.
func (t *Tool) install(ctx context.Context) error {
	n, p := t.Namespace, t.Build.Profile
	if n.Job.Cluster.AuditLog == "" {
		return errors.New("a tool inside the cluster is followed through the audit log, which this cluster does not offer; pass --audit-log, or --local to run the profile's command")
	}
	manifests, err := t.render(ctx, slices.Concat(p.Setup, p.Install.From)...)
	if err != nil {
		return fmt.Errorf("install: %w", err)
	}
	if t.accounts = accountsOf(manifests, n.Name); len(t.accounts) == 0 {
		return errors.New("install: the manifests have no workload, so no write could be told to be the tool's")
	}
	if err := n.confine(manifests); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	isToolWebhook := func(name string) bool {
		return !n.Job.Cluster.Shared || slices.ContainsFunc(manifests, func(o *unstructured.Unstructured) bool {
			// The log names a validating webhook, and a mutating one's configuration.
			named := o.GetName() == name || fieldpath.Get(o.Object, fieldpath.Fields("webhooks").With(fieldpath.Keyed(fieldpath.Key{Name: "name", Value: name}))) != nil
			return named && strings.HasSuffix(o.GetKind(), "WebhookConfiguration")
		})
	}
	log, err := auditlog.Follow(n.Job.Cluster.AuditLog, func(user string) bool {
		return slices.ContainsFunc(t.accounts, func(a account) bool { return user == "system:serviceaccount:"+a.namespace+":"+a.name })
	}, isToolWebhook, t)
	if err != nil {
		return err
	}
	t.auditLog, t.sources = log, append(t.sources, log)

	if t.BeforeStart != nil {
		t.BeforeStart()
	}
	if err := t.apply(ctx, manifests); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	waits, err := profile.Expand(p.Install.WaitFor, t.Host.Vars())
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, max(installTimeout, n.Job.Timeout))
	defer cancel()
	for _, condition := range waits {
		if err := steps.WaitFor(waiting, n.Client, n.Name, condition); err != nil {
			return fmt.Errorf("%w: %w", ErrNotStarted, err)
		}
	}
	if t.Webhooks, err = t.registrar.Instrument(ctx, isToolWebhook); err != nil {
		return err
	}
	t.restarts = map[string]int32{}
	return t.eachContainer(ctx, func(pod *corev1.Pod, container corev1.ContainerStatus) {
		t.restarts[pod.Name+"/"+container.Name] = container.RestartCount
	})
}

// AwaitAdmissions returns once the calls to the tool's webhooks for a write that has ended are on record.
func (t *Tool) AwaitAdmissions() {
	if t.auditLog != nil && len(t.Webhooks) > 0 {
		time.Sleep(auditLag)
		t.auditLog.CatchUp()
	}
}

func accountsOf(manifests []*unstructured.Unstructured, namespace string) (accounts []account) {
	for _, object := range manifests {
		kind, known := fixtures.KindNamed(object.GetKind())
		if !known || !kind.HasPod {
			continue
		}
		found := account{namespace, "default"}
		if name, _ := fieldpath.Get(object.Object, kind.PodPath.With(fieldpath.Fields("spec", "serviceAccountName")...)).(string); name != "" {
			found.name = name
		}
		if object.GetNamespace() != "" {
			found.namespace = object.GetNamespace()
		}
		if !slices.Contains(accounts, found) {
			accounts = append(accounts, found)
		}
	}
	return accounts
}

func (t *Tool) eachContainer(ctx context.Context, visit func(*corev1.Pod, corev1.ContainerStatus)) error {
	for _, account := range t.accounts {
		pods, err := t.Namespace.Core.Pods(account.namespace).List(ctx, metav1.ListOptions{FieldSelector: "spec.serviceAccountName=" + account.name})
		if err != nil {
			return err
		}
		for _, pod := range pods.Items {
			for _, container := range pod.Status.ContainerStatuses {
				visit(&pod, container)
			}
		}
	}
	return nil
}

// inspectPods saves the logs of the tool's pods, and notes one that has crashed.
func (t *Tool) inspectPods(ctx context.Context, end *record.Tool) error {
	var log strings.Builder
	err := t.eachContainer(ctx, func(pod *corev1.Pod, container corev1.ContainerStatus) {
		// The count tells a crash during the run from an earlier one. The time of either is on the node's clock.
		name, ended := pod.Name+"/"+container.Name, container.LastTerminationState.Terminated
		crashed := ended != nil && (container.RestartCount > t.restarts[name] || container.State.Running == nil)
		text, err := t.Namespace.Core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
			Container: container.Name, Previous: crashed, TailLines: ptr.To[int64](2000), LimitBytes: ptr.To[int64](1 << 20),
		}).DoRaw(ctx)
		if err != nil {
			text = []byte("no log: " + err.Error())
		}
		fmt.Fprintf(&log, "== %s\n%s\n", name, text)
		if crashed {
			end.State, end.Cause = record.Crashed, fmt.Sprintf("container %s of pod %s ended with status %d", container.Name, pod.Name, ended.ExitCode)
		}
	})
	job := t.Namespace.Job
	text := job.Redact(log.String())
	end.Log = tool.LastLines([]byte(text))
	return errors.Join(err, os.WriteFile(filepath.Join(job.Root, job.Dir, "tool-pods.log"), []byte(text), 0o644))
}
