package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// futurePrefix starts the names of the objects in which fields are planted.
const futurePrefix = "future-"

const cleanupTimeout = 30 * time.Second

var errToolStart = errors.New("the tool did not start")

// A rig is a running tool, with the recorders and registrations around it.
type rig struct {
	build     *plan.Build
	host      *tool.Host
	planter   *plant.Planter
	recorders []record.Recorder
	// auditLog is the recorder of a tool inside the cluster.
	auditLog  *auditlog.Follower
	registrar *hooks.Registrar
	webhooks  []*hooks.Configuration
	steps     steps.Runner
	// exited is nil unless the tool is a local process that stays up.
	exited <-chan struct{}
	// accounts are the identities of a tool inside the cluster.
	accounts        []account
	namespaceLabels map[string]string
	dismantled      bool
}

// oneShot says that the profile's exec steps are the tool.
func (r *rig) oneShot() bool { return !r.build.Installed && len(r.build.Profile.Command) == 0 }

func (r *rig) dead() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

func (s *Session) launch(ctx context.Context, build *plan.Build) error {
	s.lab.progress("starting the tool")
	r := &rig{build: build, registrar: &hooks.Registrar{
		Client: s.lab.client, Namespace: s.lab.namespace, RunID: s.job.RunID, Shared: s.job.Cluster.Shared, Timeout: s.job.Timeout,
	}}
	s.rig = r
	if s.purpose == future {
		r.planter = plant.New(func(name string) bool { return strings.Contains(name, futurePrefix) })
	}
	if err := s.openHost(ctx); err != nil {
		return err
	}
	start := s.startLocal
	if build.Installed {
		start = s.install
	}
	if err := start(ctx); err != nil {
		return err
	}
	namespace := bare("Namespace", s.lab.namespace)
	err := s.lab.client.Get(ctx, objectKey(namespace), namespace)
	r.namespaceLabels = namespace.GetLabels()
	return err
}

func (s *Session) openHost(ctx context.Context) error {
	r := s.rig
	front, err := proxy.Start(proxy.Config{Upstream: s.lab.config, Sink: s.tracker, Planter: r.planter, Permit: s.lab.fence})
	if err != nil {
		return err
	}
	r.recorders = append(r.recorders, front)

	hosted := *r.build.Profile
	if r.build.Installed {
		hosted.Command, hosted.FixedPorts, hosted.InCluster = nil, nil, false
	}
	vars := hosted.Variables().With(profile.Vars{"namespace": s.lab.namespace, "k8s": fmt.Sprintf("1.%d", s.job.Version.Minor)})
	logName := string(s.purpose)
	if r.build == s.job.Predecessor {
		logName += "-old"
	}
	config := tool.HostConfig{
		Profile: &hosted, Program: r.build.Program, Vars: vars, Proxy: front.Access(), Secrets: s.job.Secrets,
		LogFile: filepath.Join(s.job.Root, s.job.Dir, logName+".log"), CacheDir: s.job.CacheDir, Progress: s.lab.progress,
	}
	if !r.oneShot() {
		// What a trigger writes is no proof that the tool acted.
		config.DirectKubeconfig = s.job.Cluster.Kubeconfig
	}
	if r.host, err = tool.NewHost(ctx, config); err != nil {
		return err
	}
	r.steps = steps.Runner{
		Client: s.lab.client, Applier: s.lab.applier, Namespace: s.lab.namespace,
		HTTP: r.host.HTTPClient(),
		Exec: func(ctx context.Context, argv []string) error {
			_, err := r.host.Exec(ctx, tool.Exec{Args: argv, Direct: !r.oneShot()})
			return err
		},
	}
	return nil
}

func (s *Session) render(ctx context.Context, sources []profile.Source) ([]*unstructured.Unstructured, error) {
	sources, err := profile.Expand(sources, s.rig.host.Vars())
	if err != nil {
		return nil, err
	}
	return setup.Render(ctx, s.rig.build.Profile.Dir, sources, setup.Options{Namespace: s.lab.namespace, ServerVersion: s.job.Cluster.ServerVersion})
}

// dismantle stops the tool, and returns once all that it did is on record.
func (s *Session) dismantle(ctx context.Context) error {
	r := s.rig
	if r == nil || r.dismantled {
		return nil
	}
	r.dismantled = true
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()

	failures := []error{r.registrar.Unregister(ctx)}
	if r.build.Installed {
		failures = append(failures, s.inspectPods(ctx))
	} else if r.host != nil {
		crashed := r.dead()
		r.host.Stop()
		s.logTail = r.host.LogTail()
		if crashed {
			s.crash = &Crash{Cause: fmt.Sprint(r.host.ExitError()), Log: s.logTail}
		}
	}
	for _, recorder := range r.recorders {
		failures = append(failures, recorder.Close())
	}
	if r.host != nil {
		failures = append(failures, r.host.Close())
	}
	if !r.build.Installed {
		failures = append(failures, s.releaseLeases(ctx))
	}
	return errors.Join(failures...)
}
