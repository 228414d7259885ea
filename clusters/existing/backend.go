// Package existing borrows a cluster that the user names.
package existing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/health"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// ErrUnreachable means that the kubeconfig is valid, but its cluster did not answer or did not let us in.
var ErrUnreachable = errors.New("cannot use the cluster")

// Backend hands out one cluster, which it neither starts nor stops.
type Backend struct {
	kubeconfig *clientcmdapi.Config
	client     rest.Interface
	server     health.Server
	info       clusters.Info
}

// New asks the target for its version. auditLog is the cluster's audit log, if this machine can read it.
func New(ctx context.Context, target Target, auditLog string) (*Backend, error) {
	file, config, err := target.load()
	if err != nil {
		return nil, err
	}
	b := &Backend{kubeconfig: file, info: clusters.Info{Source: "context " + file.CurrentContext, HasControllers: true, HasNodes: true, Shared: true}}
	if isLoopback(config.Host) {
		b.info.CallbackHost = "127.0.0.1"
	}
	if auditLog != "" {
		if b.info.AuditLog, err = readableFile(auditLog); err != nil {
			return nil, fmt.Errorf("audit log: %w", err)
		}
	}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", target.Kubeconfig, err)
	}
	b.client = client.RESTClient()
	if b.server, err = health.Identify(ctx, b.client); err != nil {
		return nil, fmt.Errorf("%w of context %q: %w", ErrUnreachable, file.CurrentContext, err)
	}
	b.info.ServerVersion = b.server.GitVersion
	return b, nil
}

func readableFile(path string) (absolute string, err error) {
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return filepath.Abs(path)
}

// Version is the cluster's minor. It is an error if that is too old, or if anything else was asked for.
func (b *Backend) Version(asked ...clusters.Version) (clusters.Version, error) {
	if b.server.Minor < clusters.OldestMinor {
		return clusters.Version{}, fmt.Errorf("the cluster runs Kubernetes %s, and kubeskew begins with 1.%d", b.server.GitVersion, clusters.OldestMinor)
	}
	for _, version := range asked {
		if !b.server.Is(version) {
			return clusters.Version{}, fmt.Errorf("the cluster runs Kubernetes %s, not %s: leave out --k8s", b.server.GitVersion, version)
		}
	}
	return clusters.Version{Minor: b.server.Minor}, nil
}

// Prepare has nothing to fetch.
func (b *Backend) Prepare(_ context.Context, spec clusters.Spec, _ clusters.Progress) error {
	_, err := b.Version(spec.Version)
	return err
}

// Start writes a private kubeconfig. The cluster keeps its own gates, and pulls its own images.
func (b *Backend) Start(_ context.Context, spec clusters.Spec, _ clusters.Progress) (clusters.Cluster, error) {
	if _, err := b.Version(spec.Version); err != nil {
		return nil, err
	}
	dir, removeDir, err := process.TempDir("kubeskew-existing-")
	if err != nil {
		return nil, err
	}
	c := &cluster{info: b.info, removeDir: removeDir}
	c.info.Kubeconfig = filepath.Join(dir, "kubeconfig")
	if err := clientcmd.WriteToFile(*b.kubeconfig, c.info.Kubeconfig); err != nil {
		removeDir()
		return nil, err
	}
	c.lost, c.stopWatching = health.Watch(b.client)
	return c, nil
}

type cluster struct {
	info                    clusters.Info
	lost                    <-chan error
	stopWatching, removeDir func()
}

func (c *cluster) Info() clusters.Info { return c.info }

func (c *cluster) Lost() <-chan error { return c.lost }

// CollectLogs saves nothing: the logs of someone else's cluster do not belong in a report.
func (c *cluster) CollectLogs(context.Context) error { return nil }

func (c *cluster) Stop(context.Context) error {
	c.stopWatching()
	c.removeDir()
	return nil
}
