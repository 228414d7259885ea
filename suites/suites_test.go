package suites

// go test runs the specs on a real API server, by default with a correct specimen on 1.34:
//
//	go test ./suites/... -ginkgo.label-filter='preserve && kind:Deployment'
//	KUBESKEW_PROFILE=$PWD/kubeskew.yaml KUBESKEW_K8S=1.30 KUBESKEW_SET='binary=/path/to/tool' go test ./suites/...
//
// KUBESKEW_BACKEND names another back end: kind, or existing with KUBESKEW_KUBECONFIG.
// KUBESKEW_MAY_CREATE is --may-create, with spaces between the kinds.
// KUBESKEW_NODE_IMAGE and KUBESKEW_TIMEOUT are --node-image and --timeout.
// KUBESKEW_WATCH is --watch. Its default is 0s for the specimen, and the command's own for a profile.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/envfuncs"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/matrix"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/suites/spec"
)

var (
	job      plan.Job
	prepared *matrix.Prepared
	cluster  clusters.Cluster
)

func TestMain(m *testing.M) {
	tool.Main()
	os.Exit(env.New().Setup(prepareTool, startCluster, createNamespace).Finish(stopCluster).Run(m))
}

func TestSuites(t *testing.T) {
	finish := spec.Use(t.Context(), &job, progress)
	t.Cleanup(func() {
		if err := finish(true); err != nil {
			t.Error(err)
		}
	})
	suiteConfig, reporterConfig := spec.Configuration()
	// The folder has the tool's log, the recordings and the evidence of each finding.
	if ginkgo.RunSpecs(t, fmt.Sprint(job.Profile.Name, " on Kubernetes ", job.Version), suiteConfig, reporterConfig) {
		_ = os.RemoveAll(job.Root)
	} else {
		t.Log("logs and evidence:", job.Root)
	}
}

func progress(message string) { fmt.Fprintln(os.Stderr, message) }

func prepareTool(ctx context.Context, _ *envconf.Config) (_ context.Context, err error) {
	if job.Version, err = clusters.ParseVersion(cmp.Or(os.Getenv("KUBESKEW_K8S"), "1.34")); err != nil {
		return ctx, fmt.Errorf("KUBESKEW_K8S: %w", err)
	}
	source, settings := os.Getenv("KUBESKEW_PROFILE"), strings.Fields(os.Getenv("KUBESKEW_SET"))
	options := plan.Plan{
		Backend: cmp.Or(os.Getenv("KUBESKEW_BACKEND"), "apiserver"), Gates: plan.AllGates,
		Timeout: 30 * time.Second, Settle: result.DefaultSettle, Watch: result.DefaultWatch,
	}
	if source == "" {
		options.Watch = 0
		program, err := specimens.Build(ctx, "v0.28")
		if err != nil {
			return ctx, err
		}
		source, settings = specimens.Profile("controller"), append([]string{"binary=" + program}, settings...)
	}
	if err := errors.Join(readDuration("KUBESKEW_WATCH", &options.Watch), readDuration("KUBESKEW_TIMEOUT", &options.Timeout)); err != nil {
		return ctx, err
	}
	if options.Backend == "existing" {
		options.Gates, options.MayCreate = plan.DefaultGates, strings.Fields(os.Getenv("KUBESKEW_MAY_CREATE"))
	}
	if prepared, err = matrix.Prepare(ctx, options, secret.NewSet(), source, settings, job.Version); err != nil {
		return ctx, err
	}
	if _, err = prepared.AddFixtures(nil); err == nil {
		err = prepared.Resolve(ctx, progress)
	}
	job.Plan = prepared.Plan
	return ctx, err
}

// readDuration leaves the duration as it is if the variable is empty.
func readDuration(variable string, duration *time.Duration) (err error) {
	if text := os.Getenv(variable); text != "" {
		if *duration, err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	}
	return nil
}

func openBackend(ctx context.Context) (clusters.Backend, error) {
	switch job.Backend {
	case "apiserver":
		store, err := binaries.OpenStore("")
		return apiserver.New(store), err
	case "kind":
		var options kind.Options
		if image := os.Getenv("KUBESKEW_NODE_IMAGE"); image != "" {
			options.NodeImages = map[int]string{job.Version.Minor: image}
		}
		return kind.New(ctx, options)
	case "existing":
		// The user's own kubeconfig is never taken unasked.
		if os.Getenv("KUBESKEW_KUBECONFIG") == "" {
			return nil, errors.New("KUBESKEW_BACKEND=existing needs KUBESKEW_KUBECONFIG")
		}
		return existing.New(ctx, existing.Target{Kubeconfig: os.Getenv("KUBESKEW_KUBECONFIG")}, "")
	}
	return nil, fmt.Errorf("KUBESKEW_BACKEND is %q; it can be apiserver, kind or existing", job.Backend)
}

func startCluster(ctx context.Context, config *envconf.Config) (context.Context, error) {
	backend, err := openBackend(ctx)
	if err != nil {
		return ctx, err
	}
	if job.Root, err = os.MkdirTemp("", "kubeskew-suites-"); err != nil {
		return ctx, err
	}
	if err := backend.Prepare(ctx, matrix.ClusterSpec(&job), progress); err != nil {
		return ctx, err
	}
	if cluster, err = matrix.StartCluster(ctx, backend, &job, progress); err != nil {
		return ctx, err
	}
	job.Cluster = cluster.Info()
	rest, err := job.Cluster.RESTConfig()
	if err != nil {
		return ctx, err
	}
	client, err := klient.New(rest)
	config.WithClient(client)
	return ctx, err
}

func createNamespace(ctx context.Context, config *envconf.Config) (context.Context, error) {
	return envfuncs.CreateNamespace(job.Namespace(), envfuncs.WithLabels(map[string]string{clusters.RunLabel: job.RunID}))(ctx, config)
}

func stopCluster(ctx context.Context, _ *envconf.Config) (context.Context, error) {
	if prepared != nil {
		prepared.Release()
	}
	if cluster == nil {
		return ctx, nil
	}
	return ctx, cluster.Stop(ctx)
}
