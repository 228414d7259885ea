package apiserver

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// workloadControllers have the names that every version accepts.
var workloadControllers = []string{
	"deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "replicationcontroller",
	// Admission refuses a Pod in a namespace that has no default ServiceAccount.
	"serviceaccount",
	// These finish deletions: of a workload's Pods, of a namespace, and of a StatefulSet's claims.
	"garbagecollector", "namespace", "pvc-protection",
}

// controllersAtWork exists once the controller manager has started its controllers. It has no port to ask.
const controllersAtWork = "/api/v1/namespaces/default/serviceaccounts/default"

// With this gate, the Job controller waits for an API that is not served by default, and never makes a Pod.
// Without it, a Job still keeps its fields, since the controller writes only its status.
const jobWorkloadGate = "WorkloadWithJob"

func controllerManagerFlags(serverGates []string) []string {
	gates := slices.DeleteFunc(slices.Clone(serverGates), func(gate string) bool { return gate == jobWorkloadGate })
	return append(gateFlags(gates),
		"--kubeconfig="+controllersKubeconfigFile,
		"--controllers="+strings.Join(workloadControllers, ","),
		"--secure-port=0",
		"--leader-elect=false",
		// At the default of 20 requests a second, the Pods of a run's fixtures would take minutes.
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
	)
}

// startControllers returns once the controller manager is at work.
func (c *cluster) startControllers(ctx context.Context, binary binaries.Binary, logDir string) (err error) {
	cmd := exec.Command(binary.Path, controllerManagerFlags(c.info.Gates)...)
	cmd.Dir, cmd.Env = filepath.Dir(c.info.Kubeconfig), frugalEnvironment()
	if c.controllers, err = startComponent(cmd, filepath.Join(logDir, binaries.ControllerManager+".log")); err != nil {
		return fmt.Errorf("%s %s: %w", binaries.ControllerManager, binary.Release, err)
	}
	c.info.HasControllers = true
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(c.loss(ctx.Done())) }()
	if _, err := awaitPaths(ctx, c.info, controllersAtWork); err != nil {
		return fmt.Errorf("waiting for the controllers: %w", err)
	}
	return nil
}

// binariesFor returns the programs that a spec needs. The controller manager's Path is empty unless it is asked for.
func (b *backend) binariesFor(ctx context.Context, spec clusters.Spec, progress clusters.Progress) (server, controllers binaries.Binary, err error) {
	server, err = b.store.GetForGates(ctx, spec.Version, spec.Gates, progress)
	if err == nil && spec.Controllers {
		controllers, err = b.store.ControllerManagerFor(ctx, spec.Version, server, progress)
	}
	return server, controllers, err
}
