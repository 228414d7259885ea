// Package apiserver is the back end that needs no containers: a real
// kube-apiserver on loopback, with etcd inside our own process, and a
// kube-controller-manager if one is asked for.
package apiserver

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/process"
)

const (
	// startLimit is for a starved machine; an idle one takes a few seconds.
	startLimit    = 5 * time.Minute
	startAttempts = 5
)

type backend struct {
	store    *binaries.Store
	freePort func() (int, error)
}

// New returns the back end, which takes its binaries from store.
func New(store *binaries.Store) clusters.Backend {
	return &backend{store: store, freePort: process.FreePort}
}

func (b *backend) Prepare(ctx context.Context, spec clusters.Spec, progress clusters.Progress) error {
	_, _, err := b.binariesFor(ctx, spec, progress)
	return err
}

func (b *backend) Start(ctx context.Context, spec clusters.Spec, progress clusters.Progress) (clusters.Cluster, error) {
	if len(spec.Images) > 0 {
		return nil, errors.New("the apiserver back end has no nodes to run images on; use --backend kind")
	}
	binary, controllerManager, err := b.binariesFor(ctx, spec, progress)
	if err != nil {
		return nil, err
	}
	if progress != nil {
		progress("starting kube-apiserver " + binary.Release.String())
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("not ready after %s", startLimit))
	defer cancel()

	c := &cluster{lost: make(chan error, 1), stopping: make(chan struct{})}
	if err := b.boot(ctx, c, binary, spec); err != nil {
		c.stop()
		return nil, fmt.Errorf("kube-apiserver %s: %w", binary.Release, err)
	}
	if spec.Controllers {
		if err := c.startControllers(ctx, controllerManager, spec.LogDir); err != nil {
			c.stop()
			return nil, err
		}
	}
	go c.watch()
	return c, nil
}

// boot fills in c as it goes, so that c.stop can undo a partial start.
func (b *backend) boot(ctx context.Context, c *cluster, binary binaries.Binary, spec clusters.Spec) (err error) {
	if spec.Gates, err = gatesToTurnOn(ctx, binary.Path, spec); err != nil {
		return err
	}
	dir, remove, err := process.TempDirIn(socketParent(), "kubeskew-")
	if err != nil {
		return err
	}
	c.removeDir = remove
	files, err := writeFiles(dir)
	if err != nil {
		return err
	}
	if c.etcd, err = startEtcd(ctx, dir, filepath.Join(spec.LogDir, "etcd.log")); err != nil {
		return err
	}
	// Without a sound seed, the server writes the objects itself.
	seeded, _ := seedFileFor(binary, spec).read()
	if err := c.etcd.put(ctx, seeded); err != nil {
		return err
	}
	c.info = clusters.Info{
		Kubeconfig:   filepath.Join(dir, kubeconfigFile),
		Source:       binary.Source,
		Digest:       binary.Digest,
		CallbackHost: loopback,
	}
	if spec.Audit {
		c.info.AuditLog = filepath.Join(dir, auditLogFile)
	}
	for range startAttempts {
		err = b.serve(ctx, c, binary, spec, files)
		more := gatesAskedFor(err, spec)
		if len(more) == 0 && !errors.Is(err, errPortTaken) {
			break
		}
		spec.Gates = append(spec.Gates, more...)
	}
	c.info.Gates = spec.Gates
	if err == nil && len(seeded) == 0 {
		c.etcd.saveSeed(ctx, seedFileFor(binary, spec))
	}
	return err
}

func (b *backend) serve(ctx context.Context, c *cluster, binary binaries.Binary, spec clusters.Spec, files files) error {
	port, err := b.freePort()
	if err != nil {
		return err
	}
	if err := files.writeKubeconfigs(port); err != nil {
		return err
	}
	if c.server, err = startServer(binary.Path, files.dir, port, spec); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	server := c.server
	go func() { cancel(c.failure(server, ctx.Done())) }()
	if c.info.ServerVersion, err = awaitReady(ctx, c.info); err != nil {
		return err
	}
	return checkVersion(c.info.ServerVersion, binary)
}

type cluster struct {
	info      clusters.Info
	removeDir func()
	etcd      *etcd
	server    *component
	// controllers is nil unless the spec asks for them.
	controllers *component

	lost     chan error
	stopping chan struct{}
	stopOnce sync.Once
}

func (c *cluster) Info() clusters.Info { return c.info }

func (c *cluster) Lost() <-chan error { return c.lost }

// CollectLogs has nothing to do: the logs are written to Spec.LogDir as they come.
func (c *cluster) CollectLogs(context.Context) error { return nil }

func (c *cluster) Stop(context.Context) error {
	c.stop()
	return nil
}

// stop kills the server: its graceful stop takes seconds, to save what we throw away.
func (c *cluster) stop() {
	c.stopOnce.Do(func() {
		close(c.stopping)
		if c.controllers != nil {
			c.controllers.Stop(0)
		}
		if c.server != nil {
			c.server.Stop(0)
		}
		if c.etcd != nil {
			c.etcd.stop()
		}
		if c.removeDir != nil {
			c.removeDir()
		}
	})
}

// failure returns the cause if the server or etcd dies, or nil if until is closed first.
func (c *cluster) failure(server *component, until <-chan struct{}) error {
	select {
	case <-server.Done():
		return server.exitError()
	case <-c.etcd.failed.Done():
		return context.Cause(c.etcd.failed)
	case <-until:
		return nil
	}
}

// loss is like failure, for a server that has started. It covers the controllers too, and names what died.
func (c *cluster) loss(until <-chan struct{}) error {
	var controllersDone <-chan struct{}
	if c.controllers != nil {
		controllersDone = c.controllers.Done()
	}
	select {
	case <-c.server.Done():
		return fmt.Errorf("kube-apiserver %s: %w", c.info.ServerVersion, c.server.exitError())
	case <-c.etcd.failed.Done():
		return fmt.Errorf("kube-apiserver %s: %w", c.info.ServerVersion, context.Cause(c.etcd.failed))
	case <-controllersDone:
		return fmt.Errorf("%s: %w", binaries.ControllerManager, c.controllers.exitError())
	case <-until:
		return nil
	}
}

func (c *cluster) watch() {
	err := c.loss(c.stopping)
	select {
	case <-c.stopping:
	default:
		c.lost <- err
	}
}
