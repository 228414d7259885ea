package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/intercept"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

const cleanupTimeout = 30 * time.Second

// These mark the errors that are the tool's own.
var (
	ErrNotStarted   = errors.New("the tool did not start")
	ErrSetupRefused = errors.New("the server refuses what the tool needs installed")
)

// A Recorder takes events from many goroutines.
type Recorder interface {
	Add(record.Event)
	Position() int
}

// A Tool is one start of one build. Set the first group of fields, call Start, and call Stop even after an error.
type Tool struct {
	Namespace *Namespace
	Build     *plan.Build
	Recorder  Recorder
	LogName   string
	Planter   *plant.Planter
	// OnDemand says that the profile's command is run for each input, and not started here.
	OnDemand bool
	// BeforeStart, if set, is called last before the tool starts.
	// BeforeWrite is called as each of its writes passes the proxy.
	BeforeStart func()
	BeforeWrite func(context.Context, *record.Request)

	Host     *tool.Host
	Steps    steps.Runner
	Webhooks []*hooks.Configuration
	// Exited is nil unless the tool should stay up.
	Exited <-chan struct{}

	sources   []io.Closer
	registrar *hooks.Registrar
	// relayed says that the server calls the tool's webhooks through the relay.
	relayed atomic.Bool
	// pods and admitting are those of a tool inside the cluster.
	pods      *pods
	admitting atomic.Pointer[admitting]
	probed    atomic.Bool
	locks     sync.Map
}

// OneShot says that the profile's exec steps are the tool.
func (t *Tool) OneShot() bool { return !t.Build.Installed && len(t.Build.Profile.Command) == 0 }

// Dead says that the tool's process has ended.
func (t *Tool) Dead() bool {
	select {
	case <-t.Exited:
		return true
	default:
		return false
	}
}

// Start returns once the tool is ready, and its webhooks are in the server's path.
func (t *Tool) Start(ctx context.Context) error {
	n := t.Namespace
	n.Progress("starting the tool")
	t.registrar = &hooks.Registrar{Client: n.Client, Namespace: n.Name, RunID: n.Job.RunID, Shared: n.Job.Cluster.Shared, Timeout: n.Job.Timeout}
	if err := t.openHost(ctx); err != nil {
		return err
	}
	if t.Build.Installed {
		return t.install(ctx)
	}
	return t.startLocal(ctx)
}

func (t *Tool) openHost(ctx context.Context) error {
	n, job := t.Namespace, t.Namespace.Job
	upstream, err := intercept.Writes(n.programConfig, func(write *intercept.Write) (*http.Response, error) {
		if t.relayed.Load() {
			return hooks.KeepInert(write)
		}
		return write.Send()
	})
	if err != nil {
		return err
	}
	front, err := proxy.Start(proxy.Config{Upstream: upstream, Sink: t, Planter: t.Planter, BeforeWrite: t.BeforeWrite})
	if err != nil {
		return err
	}
	t.sources = append(t.sources, front)

	hosted := *t.Build.Profile
	if t.Build.Installed {
		hosted.Command, hosted.FixedPorts, hosted.InCluster = nil, nil, false
	}
	config := tool.HostConfig{
		Profile: &hosted, Program: t.Build.Program, Proxy: front.Access(),
		Vars:    hosted.Variables().With(profile.Vars{"namespace": n.Name, "k8s": job.K8s()}),
		LogFile: filepath.Join(job.Root, job.Dir, t.LogName+".log"), CacheDir: job.CacheDir, Progress: n.Progress,
		Listener: t.complaintScanner(), CleanEnvironment: job.CleanEnvironment,
	}
	// Exec steps bypass the tool's proxy, so that their writes are not taken for the tool's.
	switch {
	case t.OneShot():
	case n.fence == nil:
		config.DirectKubeconfig = job.Cluster.Kubeconfig
	default:
		forSteps, err := proxy.Start(proxy.Config{Upstream: n.programConfig, Sink: unrecorded{}})
		if err != nil {
			return err
		}
		t.sources, config.StepProxy = append(t.sources, forSteps), forSteps.Access()
	}
	if t.Host, err = tool.NewHost(ctx, config); err != nil {
		return err
	}
	t.Steps = steps.Runner{
		Client: n.Client, Applier: n.applier, Namespace: n.Name, HTTP: t.Host.HTTPClient(),
		Exec: func(ctx context.Context, argv []string) error {
			_, err := t.Host.Exec(ctx, tool.Exec{Args: argv, Direct: !t.OneShot()})
			return err
		},
	}
	return nil
}

func (t *Tool) complaintScanner() *complaint.Scanner {
	return &complaint.Scanner{Found: func(found complaint.Complaint) { t.Recorder.Add(record.Event{Complaint: &found}) }}
}

func (t *Tool) render(ctx context.Context, sources ...profile.Source) ([]*unstructured.Unstructured, error) {
	sources, err := profile.Expand(sources, t.Host.Vars())
	if err != nil {
		return nil, err
	}
	return setup.Render(ctx, t.Build.Profile.Dir, sources, setup.Options{
		Namespace:     t.Namespace.Name,
		ServerVersion: t.Namespace.Job.Cluster.ServerVersion,
		Server:        discovery.NewDiscoveryClient(t.Namespace.Core.RESTClient()),
		Vars:          t.Host.Vars(),
	})
}

// Position implements record.Sink.
func (t *Tool) Position() int { return t.Recorder.Position() }

// Request implements record.Sink.
func (t *Tool) Request(request record.Request) {
	if written := (lock{request.Resource, request.Namespace, request.Name}); takesLock(&request) {
		t.locks.Store(written, nil)
	} else if request.Resource.Resource == "configmaps" && request.Body != nil && request.Succeeded() {
		t.locks.Delete(written) // a ConfigMap with data is not a lock
	}
	// On someone else's cluster, an object outside our namespace may be theirs, secrets and all.
	if n := t.Namespace; n.Job.Cluster.Shared && request.Namespace != n.Name && !strings.HasSuffix(request.Name, n.Job.RunID) {
		request.Body = nil
	}
	t.Recorder.Add(record.Event{Request: &request})
}

type lock struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

// takesLock knows the ways to elect a leader: a Lease, an annotation, or an empty ConfigMap that only one can create.
func takesLock(request *record.Request) bool {
	switch resource := request.Resource.Resource; {
	case !request.Succeeded() || request.Verb != "create" && request.Verb != "update":
		return false
	case resource != "configmaps" && resource != "endpoints":
		return resource == "leases"
	}
	return bytes.Contains(request.Body, []byte("control-plane.alpha.kubernetes.io/leader")) ||
		request.Verb == "create" && request.Resource.Resource == "configmaps" && request.Body.Object()["data"] == nil && request.Body.Object()["binaryData"] == nil
}

// apply applies manifests, and marks a refusal of their content.
func (t *Tool) apply(ctx context.Context, manifests []*unstructured.Unstructured) error {
	err := t.Namespace.applier.Apply(ctx, t.Namespace.Name, manifests...)
	if left := t.Namespace.applier.Unconfinable(); len(left) > 0 {
		t.Recorder.Add(record.Event{Note: "left out what could affect other objects of this cluster: " + strings.Join(left, ", ")})
	}
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || meta.IsNoMatchError(err) || err != nil && strings.Contains(err.Error(), "field not declared in schema") {
		return fmt.Errorf("%w: %w", ErrSetupRefused, err)
	}
	return err
}

// Admission implements record.Sink.
func (t *Tool) Admission(admission record.Admission) {
	if admission.Webhook == hooks.ProbeWebhook {
		t.probed.Store(true)
		return
	}
	t.Recorder.Add(record.Event{Admission: &admission})
}

// Stop ends the tool, and returns once all that it did is on record.
func (t *Tool) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(cleanupTimeout, t.Namespace.Job.Timeout))
	defer cancel()

	end, failures := &record.Tool{State: record.Stopped}, []error{t.registrar.Unregister(ctx)}
	if t.Namespace.auditLog.Store(nil); t.pods != nil {
		failures = append(failures, t.pods.inspect(ctx, end, t.complaintScanner()))
	} else if t.Host != nil {
		// What a tool logs as it is shut down would push out the lines that matter.
		dead := t.Dead()
		end.Log = t.Host.LogTail()
		if t.Host.Stop(); dead {
			end.State, end.Cause, end.Log = record.Crashed, fmt.Sprint(t.Host.ExitError()), t.Host.LogTail()
		}
	}
	for _, source := range t.sources {
		failures = append(failures, source.Close())
	}
	t.Recorder.Add(record.Event{Tool: end})
	if t.Host != nil {
		failures = append(failures, t.Host.Close())
	}
	// Delete the leader-election locks, so that the tool's next process need not wait for them to expire.
	for key := range t.locks.Range {
		if held := key.(lock); !t.Build.Installed {
			err := t.Namespace.Dynamic.Resource(held.resource).Namespace(held.namespace).Delete(ctx, held.name, metav1.DeleteOptions{})
			failures = append(failures, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(failures...)
}
