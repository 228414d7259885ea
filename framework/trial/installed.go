package trial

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
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/auditlog"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

// installTimeout leaves room for pulling images.
const installTimeout = 5 * time.Minute

// An account is a service account that one of the tool's workloads runs as.
type account struct{ namespace, name string }

// install puts the tool into the cluster. No proxy is in front of it, so the audit log tells what it does.
func (s *Session) install(ctx context.Context) error {
	r, p := s.rig, s.rig.build.Profile
	if s.job.Cluster.AuditLog == "" {
		return errors.New("a tool inside the cluster is followed through the audit log, which this cluster does not offer; pass --audit-log, or --local to run the profile's command")
	}
	manifests, err := s.render(ctx, slices.Concat(p.Setup, p.Install.From))
	if err != nil {
		return fmt.Errorf("install: %w", err)
	}
	if r.accounts = accountsOf(manifests, s.lab.namespace); len(r.accounts) == 0 {
		return errors.New("install: the manifests have no workload, so no write could be told to be the tool's")
	}
	if err := s.confine(manifests); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	isToolWebhook := func(name string) bool {
		return !s.job.Cluster.Shared || slices.ContainsFunc(manifests, func(o *unstructured.Unstructured) bool {
			// The log names a validating webhook, and a mutating one's configuration.
			named := o.GetName() == name || fieldpath.Get(o.Object, fieldpath.Fields("webhooks").With(fieldpath.Keyed(fieldpath.Key{Name: "name", Value: name}))) != nil
			return named && strings.HasSuffix(o.GetKind(), "WebhookConfiguration")
		})
	}
	log, err := auditlog.Follow(s.job.Cluster.AuditLog, func(user string) bool {
		return slices.ContainsFunc(r.accounts, func(a account) bool { return user == "system:serviceaccount:"+a.namespace+":"+a.name })
	}, isToolWebhook, s.tracker)
	if err != nil {
		return err
	}
	r.auditLog, r.recorders = log, append(r.recorders, log)

	if err := s.lab.applier.Apply(ctx, s.lab.namespace, manifests...); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	waits, err := profile.Expand(p.Install.WaitFor, r.host.Vars())
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, max(installTimeout, s.job.Timeout))
	defer cancel()
	for _, condition := range waits {
		if err := steps.WaitFor(waiting, s.lab.client, s.lab.namespace, condition); err != nil {
			return fmt.Errorf("%w: %w", errToolStart, err)
		}
	}
	r.webhooks, err = r.registrar.Instrument(ctx, isToolWebhook)
	return err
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

// inspectPods saves the logs of the tool's pods, and notes one that has crashed.
func (s *Session) inspectPods(ctx context.Context) error {
	api, err := core.NewForConfig(s.lab.config)
	if err != nil {
		return err
	}
	var log strings.Builder
	for _, account := range s.rig.accounts {
		pods, err := api.Pods(account.namespace).List(ctx, metav1.ListOptions{FieldSelector: "spec.serviceAccountName=" + account.name})
		if err != nil {
			return err
		}
		for _, pod := range pods.Items {
			for _, container := range pod.Status.ContainerStatuses {
				ended := container.LastTerminationState.Terminated
				crashed := ended != nil && ended.FinishedAt.After(s.began)
				text, err := api.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
					Container: container.Name, Previous: crashed, TailLines: ptr.To[int64](2000), LimitBytes: ptr.To[int64](1 << 20),
				}).DoRaw(ctx)
				if err != nil {
					text = []byte("no log: " + err.Error())
				}
				fmt.Fprintf(&log, "== %s/%s\n%s\n", pod.Name, container.Name, text)
				if crashed {
					s.crash = &Crash{Cause: fmt.Sprintf("container %s of pod %s ended with status %d", container.Name, pod.Name, ended.ExitCode)}
				}
			}
		}
	}
	text := s.job.Redact(log.String())
	lines := strings.SplitAfter(text, "\n")
	s.logTail = strings.Join(lines[max(0, len(lines)-20):], "")
	if s.crash != nil {
		s.crash.Log = s.logTail
	}
	return os.WriteFile(filepath.Join(s.job.Root, s.job.Dir, "tool-pods.log"), []byte(text), 0o644)
}
