package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/auditlog"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

const (
	// installTimeout leaves room for pulling images.
	installTimeout = 5 * time.Minute
	// auditLag is how long we wait for the audit event of a write whose ID we do not know, such as one by an exec step.
	auditLag = 500 * time.Millisecond
)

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
	if t.pods = podsOf(manifests, n); len(t.pods.workloads) == 0 {
		return errors.New("install: the manifests have no workload, so no write could be told to be the tool's")
	}
	isToolWebhook := func(name string) bool {
		return !n.Job.Cluster.Shared || slices.ContainsFunc(manifests, func(o *unstructured.Unstructured) bool {
			// The audit log names a validating webhook itself, but a mutating one by its configuration.
			named := o.GetName() == name || fieldpath.Get(o.Object, fieldpath.Fields("webhooks").With(fieldpath.Keyed(fieldpath.Key{Name: "name", Value: name}))) != nil
			return named && strings.HasSuffix(o.GetKind(), "WebhookConfiguration")
		})
	}
	log, err := auditlog.Follow(n.Job.Cluster.AuditLog, auditlog.Tool{IsUser: t.pods.runAs, HasWebhook: isToolWebhook, Validators: t.validatorsOf}, t)
	if err != nil {
		return err
	}
	t.sources = append(t.sources, log)
	n.auditLog.Store(log)

	if err := t.deploy(ctx, manifests); err != nil {
		return fmt.Errorf("install: %w", err)
	}
	if err := t.awaitReadiness(ctx); err != nil {
		return err
	}
	if t.Webhooks, err = t.registrar.Instrument(ctx, isToolWebhook); err != nil {
		return err
	}
	namespace, err := n.Core.Namespaces().Get(ctx, n.Name, metav1.GetOptions{})
	if err == nil {
		t.admitting.Store(&admitting{t.Webhooks, namespace.Labels})
	}
	return err
}

// deploy applies the passive manifests, such as CRDs, then calls BeforeStart, and then
// applies the tool's workloads and webhooks.
func (t *Tool) deploy(ctx context.Context, manifests []*unstructured.Unstructured) error {
	var ground, active []*unstructured.Unstructured
	for _, object := range manifests {
		if _, runs := workloadOf(object, ""); runs || setup.IsAdmission(object) {
			active = append(active, object)
		} else {
			ground = append(ground, object)
		}
	}
	// This may fail if the tool itself makes a CRD that a manifest needs. All are applied again below.
	_ = t.apply(ctx, ground)
	if t.BeforeStart != nil {
		t.BeforeStart()
	}
	if err := t.pods.discard(ctx); err != nil {
		return err
	}
	return t.apply(ctx, slices.Concat(ground, active))
}

func (t *Tool) awaitReadiness(ctx context.Context) error {
	n := t.Namespace
	waits, err := profile.Expand(t.Build.Profile.Install.WaitFor, t.Host.Vars())
	if err != nil {
		return err
	}
	t.Exited = t.pods.watch(ctx)
	waiting, cancel := context.WithTimeout(ctx, max(installTimeout, n.Job.Timeout))
	defer cancel()
	defer context.AfterFunc(t.pods.ended, cancel)()
	for _, condition := range waits {
		if err := steps.WaitFor(waiting, n.Client, n.Name, condition); err != nil {
			return fmt.Errorf("%w: %w", ErrNotStarted, err)
		}
	}
	if len(waits) == 0 {
		t.pods.awaitReady(waiting)
	}
	if t.Dead() {
		return fmt.Errorf("%w: its container keeps ending", ErrNotStarted)
	}
	return t.pods.countRestartsFromNow(ctx)
}

// admitting is what decides which webhooks a request reaches, once they are in the server's path.
type admitting struct {
	webhooks        []*hooks.Configuration
	namespaceLabels map[string]string
}

// validatorsOf names the tool's validating webhooks that the server is sure to have called for a write.
func (t *Tool) validatorsOf(write record.Admission, labels map[string]string) []string {
	now := t.admitting.Load()
	if now == nil || write.Namespace != t.Namespace.Name || write.Subresource != "" {
		return nil
	}
	return hooks.Validators(now.webhooks, hooks.Request{
		Resource: write.Resource, Operation: admission.OperationType(write.Operation), Labels: labels, NamespaceLabels: now.namespaceLabels,
	})
}

// AwaitAdmissions waits until the webhook calls of a finished write have been read from the audit log.
func (t *Tool) AwaitAdmissions(ctx context.Context) {
	if log := t.Namespace.auditLog.Load(); log != nil && len(t.Webhooks) > 0 {
		time.Sleep(auditLag)
		ctx, cancel := context.WithTimeout(ctx, t.Namespace.Job.Timeout/4)
		defer cancel()
		log.AwaitExpected(ctx)
	}
}
