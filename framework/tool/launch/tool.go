package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/auditlog"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

const cleanupTimeout = 30 * time.Second

// ErrNotStarted marks the errors that are the tool's own.
var ErrNotStarted = errors.New("the tool did not start")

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

	Host     *tool.Host
	Steps    steps.Runner
	Webhooks []*hooks.Configuration
	// Exited is nil unless the tool is a local process that stays up.
	Exited <-chan struct{}

	sources   []io.Closer
	auditLog  *auditlog.Follower
	registrar *hooks.Registrar
	// accounts are the identities of a tool inside the cluster, and restarts those of its containers once it was up.
	accounts []account
	restarts map[string]int32
	probed   atomic.Bool
	leases   sync.Map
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
	front, err := proxy.Start(proxy.Config{Upstream: n.config, Sink: t, Planter: t.Planter, Permit: n.fence})
	if err != nil {
		return err
	}
	t.sources = append(t.sources, front)

	hosted := *t.Build.Profile
	if t.Build.Installed {
		hosted.Command, hosted.FixedPorts, hosted.InCluster = nil, nil, false
	}
	config := tool.HostConfig{
		Profile: &hosted, Program: t.Build.Program, Proxy: front.Access(), Secrets: job.Secrets,
		Vars:    hosted.Variables().With(profile.Vars{"namespace": n.Name, "k8s": job.K8s()}),
		LogFile: filepath.Join(job.Root, job.Dir, t.LogName+".log"), CacheDir: job.CacheDir, Progress: n.Progress,
	}
	if !t.OneShot() {
		// What a trigger writes is no proof that the tool acted.
		config.DirectKubeconfig = job.Cluster.Kubeconfig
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

func (t *Tool) render(ctx context.Context, sources ...profile.Source) ([]*unstructured.Unstructured, error) {
	sources, err := profile.Expand(sources, t.Host.Vars())
	if err != nil {
		return nil, err
	}
	return setup.Render(ctx, t.Build.Profile.Dir, sources, setup.Options{Namespace: t.Namespace.Name, ServerVersion: t.Namespace.Job.Cluster.ServerVersion})
}

// Position implements record.Sink.
func (t *Tool) Position() int { return t.Recorder.Position() }

// Request implements record.Sink.
func (t *Tool) Request(request record.Request) {
	if request.Resource.Resource == "leases" && request.Verb == "create" && request.Succeeded() {
		t.leases.Store(&request, nil)
	}
	t.Recorder.Add(record.Event{Request: &request})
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()

	end, failures := &record.Tool{State: record.Stopped}, []error{t.registrar.Unregister(ctx)}
	if t.Build.Installed {
		failures = append(failures, t.inspectPods(ctx, end))
	} else if t.Host != nil {
		if t.Dead() {
			end.State, end.Cause = record.Crashed, fmt.Sprint(t.Host.ExitError())
		}
		t.Host.Stop()
		end.Log = t.Host.LogTail()
	}
	for _, source := range t.sources {
		failures = append(failures, source.Close())
	}
	t.Recorder.Add(record.Event{Tool: end})
	if t.Host != nil {
		failures = append(failures, t.Host.Close())
	}
	// This spares the tool's next process the wait for this one's leadership to lapse.
	for key := range t.leases.Range {
		if lease := key.(*record.Request); !t.Build.Installed {
			err := t.Namespace.Dynamic.Resource(lease.Resource).Namespace(lease.Namespace).Delete(ctx, lease.Name, metav1.DeleteOptions{})
			failures = append(failures, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(failures...)
}
