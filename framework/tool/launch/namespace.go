// Package launch starts a tool on a cluster, with the recorders and registrations around it.
package launch

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record/auditlog"
	"github.com/kubeskew/kubeskew/framework/tool/fence"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// A Namespace holds a job's fixtures, and all that they refer to.
type Namespace struct {
	Name     string
	Job      *plan.Job
	Progress func(string)

	Client   client.Client
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Core     core.CoreV1Interface
	// Serial numbers the fixtures. Resources are those of the fixtures and their children, true if cluster-scoped.
	Serial    atomic.Int32
	Resources map[schema.GroupVersionResource]bool

	// programConfig is what the tool and exec steps act with.
	programConfig *rest.Config
	// fence is set on someone else's cluster.
	fence   *fence.Fence
	applier *setup.Applier
	// setUp and installed say that an earlier start has applied the setup or the install.
	setUp, installed bool
	// auditLog is set while an installed tool runs.
	auditLog atomic.Pointer[auditlog.Follower]
	// sampled caches the result of Kind for sampled kinds, by name.
	sampled sync.Map
}

// Open makes the job's namespace. The caller cleans it, even after an error, unless it is nil.
func Open(ctx context.Context, job *plan.Job, progress func(string)) (*Namespace, error) {
	config, err := job.Cluster.RESTConfig()
	if err != nil {
		return nil, err
	}
	n := &Namespace{Name: job.Namespace(), Job: job, Progress: progress, programConfig: config, Resources: map[schema.GroupVersionResource]bool{}}
	own := rest.CopyConfig(config)
	own.ContentType = runtime.ContentTypeJSON
	own.Wrap(func(next http.RoundTripper) http.RoundTripper { return repeater{next, n.expectInAuditLog} })
	if job.Cluster.Shared {
		if own, err = n.putUpFence(own); err != nil {
			return nil, err
		}
	}
	e2e, err := klient.New(own)
	if err != nil {
		return nil, err
	}
	// These cannot panic, since the same configuration has just made a client.
	n.Client, n.Dynamic = e2e.Resources().GetControllerRuntimeClient(), dynamic.NewForConfigOrDie(own)
	n.Metadata, n.Core = metadata.NewForConfigOrDie(own), core.NewForConfigOrDie(own)
	n.applier = setup.NewApplier(n.Client, job.RunID, job.Cluster.Shared)
	n.applier.SkipUnknownKinds, n.applier.REST = !job.Installed, n.Core.RESTClient()
	return n, n.furnish(ctx)
}

// putUpFence fences programConfig, and returns kubeskew's own configuration, fenced.
func (n *Namespace) putUpFence(own *rest.Config) (_ *rest.Config, err error) {
	mayCreate := func(kind schema.GroupVersionKind) bool { return slices.Contains(n.Job.MayCreate, plan.KindName(kind)) }
	if n.fence, err = fence.New(own, fence.Run{ID: n.Job.RunID, Namespace: n.Name, MayCreate: mayCreate}); err != nil {
		return nil, err
	}
	if n.programConfig, err = n.fence.Around(n.programConfig, fence.Program); err != nil {
		return nil, err
	}
	return n.fence.Around(own, fence.Profile)
}

func (n *Namespace) expectInAuditLog(auditID string) {
	if log := n.auditLog.Load(); log != nil {
		log.Expect(auditID)
	}
}

func (n *Namespace) furnish(ctx context.Context) error {
	namespace := bare("Namespace", n.Name)
	namespace.SetLabels(map[string]string{clusters.RunLabel: n.Job.RunID})
	if err := n.applier.Apply(ctx, "", namespace); err != nil {
		return fmt.Errorf("making a namespace for the fixtures: %w", err)
	}
	companions := fixtures.Companions(n.Name)
	// Admission looks up the service accounts of the user's own Pods.
	for _, own := range n.Job.Own {
		if name, _, _ := unstructured.NestedString(own.Object, "spec", "serviceAccountName"); name != "" {
			companions = append(companions, bare("ServiceAccount", name))
		}
	}
	for _, companion := range companions {
		var err error
		if companion.GetKind() == "ServiceAccount" {
			// A controller manager, where there is one, may make it first.
			companion.SetNamespace(n.Name)
			err = client.IgnoreAlreadyExists(n.Client.Create(ctx, companion))
		} else {
			err = n.applier.Apply(ctx, n.Name, companion)
		}
		// If we may not create a cluster-scoped companion, carry on: only the fixtures that need it will be refused.
		if err != nil && (companion.GetNamespace() != "" || !apierrors.IsForbidden(err)) {
			return fmt.Errorf("making what the fixtures refer to: %w", err)
		}
	}
	return nil
}

func bare(coreKind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": coreKind, "metadata": map[string]any{"name": name}}}
}

// Selector chooses what the run made outside its namespace.
func (n *Namespace) Selector() string { return clusters.RunLabel + "=" + n.Job.RunID }

// Clean removes what the run made, on a cluster that will outlive it.
func (n *Namespace) Clean(ctx context.Context) error {
	if n.fence == nil {
		return nil
	}
	return n.fence.RemoveAll(ctx)
}
