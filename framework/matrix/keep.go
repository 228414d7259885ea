package matrix

import (
	"context"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/tool/launch"
)

// Kept is a failed cluster that stays up after its run.
type Kept struct {
	clusters.Cluster
	job plan.Job
}

// WriteKubeconfig writes a kubeconfig into dir, with the run's namespace as its default, and returns its path.
func (k *Kept) WriteKubeconfig(dir string) (string, error) {
	kubeconfig, err := clientcmd.LoadFromFile(k.Info().Kubeconfig)
	if err != nil {
		return "", err
	}
	for _, context := range kubeconfig.Contexts {
		context.Namespace = k.job.Namespace()
	}
	path := filepath.Join(dir, "kubeconfig")
	return path, clientcmd.WriteToFile(*kubeconfig, path)
}

// NeedsTool says that the tool is a long-running local process. It ended with the run, and must be started again.
func (k *Kept) NeedsTool() bool {
	return !k.job.Installed && len(k.job.Profile.Command) > 0 && !k.job.Profile.RunsOnManifests()
}

// RunTool starts the tool again, in a worker that calls HoldTool, until ctx ends. Its tool.log goes into dir.
func (k *Kept) RunTool(ctx context.Context, worker []string, dir string, ready func()) error {
	k.job.Root, k.job.Dir = dir, ""
	if _, err := supervise(ctx, worker, &k.job, &result.Cluster{}, k.Lost(), func(string) { ready() }); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

// HoldTool runs the tool in the worker that RunTool starts. It reports progress only once, when the tool is ready.
func HoldTool(ctx context.Context, job *plan.Job, progress func(string), _ *result.Cluster) ([]result.Result, error) {
	return nil, launch.Hold(ctx, job, func() { progress("ready") })
}
