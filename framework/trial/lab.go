// Package trial lets a tool act on fixtures, on one cluster, and gathers the
// evidence. The suites judge it.
package trial

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// A Lab is one namespace of one cluster. Its methods are for one goroutine.
type Lab struct {
	Job      *plan.Job
	progress func(string)

	namespace string
	config    *rest.Config
	client    client.Client
	dynamic   dynamic.Interface
	metadata  metadata.Interface
	applier   *setup.Applier
	openErr   error
	setUp     bool

	serial                atomic.Int32
	present, future, swap *Session
}

// NewLab touches the cluster only once a session is asked for.
func NewLab(job *plan.Job, progress func(string)) *Lab {
	return &Lab{Job: job, progress: progress, namespace: "kubeskew-" + job.RunID}
}

func (l *Lab) open(ctx context.Context) error {
	if l.config == nil && l.openErr == nil {
		if l.openErr = l.connect(); l.openErr == nil {
			l.openErr = l.furnish(ctx)
		}
	}
	return l.openErr
}

func (l *Lab) connect() (err error) {
	if l.config, err = l.Job.Cluster.RESTConfig(); err != nil {
		return err
	}
	e2e, err := klient.New(l.config)
	if err != nil {
		return err
	}
	l.client = e2e.Resources().GetControllerRuntimeClient()
	l.applier = setup.NewApplier(l.client, l.Job.RunID, l.Job.Cluster.Shared)
	l.applier.SkipUnknownKinds = !l.Job.Installed
	if l.dynamic, err = dynamic.NewForConfig(l.config); err != nil {
		return err
	}
	l.metadata, err = metadata.NewForConfig(l.config)
	return err
}

func (l *Lab) furnish(ctx context.Context) error {
	namespace := bare("Namespace", l.namespace)
	namespace.SetLabels(map[string]string{clusters.RunLabel: l.Job.RunID})
	if err := l.applier.Apply(ctx, "", namespace); err != nil {
		return fmt.Errorf("making a namespace for the fixtures: %w", err)
	}
	for _, companion := range append(fixtures.Companions(l.namespace), l.ownAccounts()...) {
		var err error
		if companion.GetKind() == "ServiceAccount" {
			// A controller manager, where there is one, may make it first.
			companion.SetNamespace(l.namespace)
			err = client.IgnoreAlreadyExists(l.client.Create(ctx, companion))
		} else {
			err = l.applier.Apply(ctx, l.namespace, companion)
		}
		// Without leave to make a cluster-wide companion, only the fixtures that need it are refused.
		if err != nil && (companion.GetNamespace() != "" || !apierrors.IsForbidden(err)) {
			return fmt.Errorf("making what the fixtures refer to: %w", err)
		}
	}
	return nil
}

// ownAccounts are the service accounts of the user's own Pods, which admission looks up.
func (l *Lab) ownAccounts() (accounts []*unstructured.Unstructured) {
	for _, own := range l.Job.Own {
		if name, _, _ := unstructured.NestedString(own.Object, "spec", "serviceAccountName"); name != "" {
			accounts = append(accounts, bare("ServiceAccount", name))
		}
	}
	return accounts
}

func bare(coreKind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": coreKind, "metadata": map[string]any{"name": name}}}
}

// Present is the session on today's fields. It runs when first asked for.
func (l *Lab) Present(ctx context.Context) *Session {
	if l.present == nil {
		l.present = l.newSession(present)
		l.present.run(ctx)
	}
	return l.present
}

// Future is the session on planted fields, with a tool process of its own.
func (l *Lab) Future(ctx context.Context) *Session {
	if l.future == nil {
		l.future = l.newSession(future)
		if l.present != nil && !l.present.Acted() {
			// A second wait would show no more than the first.
			l.future.trouble = l.present.Trouble()
			return l.future
		}
		l.clearAway(ctx, l.present)
		l.future.run(ctx)
	}
	return l.future
}

// clearAway spares the tool's next process the large fixtures of a session that has been judged.
// It saves time and no more, so an object that will not go may stay.
func (l *Lab) clearAway(ctx context.Context, session *Session) {
	if session == nil || l.Job.Keep {
		return
	}
	for _, sub := range session.tracker.all() {
		sub.judge()
		if len(sub.checks) > 1 && sub.toolType == profile.Controller {
			_ = session.api(sub.resource).Delete(ctx, sub.name, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)})
		}
	}
}

// Swap is the session in which the job's build takes over from its predecessor.
func (l *Lab) Swap(ctx context.Context) *Session {
	if l.swap == nil {
		l.swap = l.newSession(swap)
		l.swap.run(ctx)
	}
	return l.swap
}

// Sessions lists those that ran.
func (l *Lab) Sessions() (sessions []*Session) {
	for _, session := range []*Session{l.present, l.future, l.swap} {
		if session != nil {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// Clean removes what the run made, on a cluster that will outlive it.
func (l *Lab) Clean(ctx context.Context) error {
	if !l.Job.Cluster.Shared || l.applier == nil {
		return nil
	}
	var failures []error
	for _, session := range l.Sessions() {
		for _, subject := range session.tracker.all() {
			for _, object := range subject.withFinalizers() {
				failures = append(failures, client.IgnoreNotFound(l.applier.Release(ctx, object)))
			}
		}
	}
	return errors.Join(append(failures, l.applier.RemoveAll(ctx))...)
}
