package suites

// go test runs the specs on a real API server, by default with a correct specimen on 1.34:
//
//	go test ./suites/... -ginkgo.label-filter='preserve && kind:Deployment'
//	KUBESKEW_PROFILE=$PWD/kubeskew.yaml KUBESKEW_K8S=1.30 KUBESKEW_SET='binary=/path/to/tool' go test ./suites/...

import (
	"cmp"
	"context"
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
	spec.Use(t.Context(), &job, progress) // the cluster goes, with all that the specs made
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
	if source == "" {
		program, err := specimens.Build(ctx, "v0.28")
		if err != nil {
			return ctx, err
		}
		source, settings = specimens.Profile("controller"), append([]string{"binary=" + program}, settings...)
	}
	options := plan.Plan{Backend: "apiserver", Gates: plan.AllGates, Timeout: 30 * time.Second, Settle: result.DefaultSettle}
	if prepared, err = matrix.Prepare(ctx, options, secret.NewSet(), source, settings, job.Version); err != nil {
		return ctx, err
	}
	if _, err = prepared.AddFixtures(nil); err == nil {
		err = prepared.Resolve(ctx, progress)
	}
	job.Plan = prepared.Plan
	return ctx, err
}

func startCluster(ctx context.Context, config *envconf.Config) (context.Context, error) {
	store, err := binaries.OpenStore("")
	if err != nil {
		return ctx, err
	}
	if job.Root, err = os.MkdirTemp("", "kubeskew-suites-"); err != nil {
		return ctx, err
	}
	if cluster, err = apiserver.New(store).Start(ctx, matrix.ClusterSpec(&job), progress); err != nil {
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
