package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/health"
	"github.com/kubeskew/kubeskew/clusters/owner"
)

const (
	abortTimeout  = 30 * time.Second
	logsTimeout   = 2 * time.Minute
	deleteTimeout = 2 * time.Minute
)

// nodeCluster is one kind cluster, from before its creation until its deletion.
type nodeCluster struct {
	engine engine
	name   string
	spec   clusters.Spec
	info   clusters.Info
	// pulledImage is the node image, if it was pulled for this cluster.
	pulledImage string
	// timeout bounds each slow step.
	timeout time.Duration
	// dir is private. Its subfolder sharedDir is mounted in the node.
	dir, sharedDir string
	log            io.Writer
	lost           <-chan error

	// release undoes, in reverse order, all but the node.
	release  []func()
	stopOnce sync.Once
	stopErr  error
}

func newCluster(e engine, spec clusters.Spec, timeout time.Duration) (*nodeCluster, error) {
	log, err := os.Create(filepath.Join(spec.LogDir, "kind.log"))
	if err != nil {
		return nil, err
	}
	dir, removeDir, err := e.mountableTempDir()
	if err != nil {
		log.Close()
		return nil, err
	}
	return &nodeCluster{
		engine:    e,
		name:      clusterName(spec.Version, owner.NewID()),
		spec:      spec,
		timeout:   timeout,
		info:      clusters.Info{Kubeconfig: filepath.Join(dir, "kubeconfig"), HasControllers: true, HasNodes: true, Gates: spec.Gates},
		dir:       dir,
		sharedDir: filepath.Join(dir, "node"),
		log:       log,
		release:   []func(){func() { log.Close() }, removeDir},
	}, nil
}

func (c *nodeCluster) boot(ctx context.Context, image string, progress clusters.Progress) error {
	tunnel := c.spec.CallsBack && !c.engine.inVM
	if err := c.share(tunnel); err != nil {
		return err
	}
	config, err := clusterConfig(c.spec, image, c.sharedDir, tunnel, c.timeout)
	if err != nil {
		return err
	}
	progress("creating the kind cluster " + c.name)
	if err := c.create(ctx, config); err != nil {
		return err
	}

	restConfig, err := c.info.RESTConfig()
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(restConfig)
	if err != nil {
		return err
	}
	progress("waiting for the node")
	if err := waitUntilReady(ctx, client, c.timeout); err != nil {
		return err
	}
	if c.info.ServerVersion, err = serverVersion(ctx, client, c.spec.Version); err != nil {
		return fmt.Errorf("node image %s: %w", image, err)
	}
	for _, image := range c.spec.Images {
		if err := c.provide(ctx, image, progress); err != nil {
			return err
		}
	}
	lost, stopWatching := health.Watch(client.Discovery().RESTClient())
	c.lost, c.release = lost, append(c.release, stopWatching)
	return nil
}

// create lets a cancellation through only once the engine lists the node: an
// engine goes on making a container after its client is killed, and that
// container would appear after its deletion.
func (c *nodeCluster) create(ctx context.Context, config *v1alpha4.Cluster) error {
	creating, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	defer context.AfterFunc(ctx, func() {
		defer abort()
		_ = wait.PollUntilContextTimeout(creating, 250*time.Millisecond, abortTimeout, true, func(ctx context.Context) (bool, error) {
			listed, err := c.engine.ask(ctx, call{Operation: listClusters}, io.Discard)
			return slices.Contains(listed.Clusters, c.name), err
		})
	})()
	return c.askPatiently(creating, call{Operation: createCluster, Target: c.info.Kubeconfig, Config: config})
}

// share fills the folder that the node mounts.
func (c *nodeCluster) share(tunnel bool) error {
	if err := os.Mkdir(c.sharedDir, 0o700); err != nil {
		return err
	}
	files := map[string]string{}
	if c.spec.Audit {
		// The server runs as root, and would create a log that only root can read. It appends to ours.
		files[policyFile], files[auditFile] = clusters.AuditPolicy, ""
		c.info.AuditLog = filepath.Join(c.sharedDir, auditFile)
	}
	if tunnel {
		listener, err := openTunnel(filepath.Join(c.sharedDir, socketFile))
		if err != nil {
			return err
		}
		c.release = append(c.release, func() { listener.Close() })
		files[egressFile] = egressConfiguration
		c.info.CallbackHost = "127.0.0.1"
	} else if c.spec.CallsBack {
		c.info.CallbackHost = machineNames[c.engine.name]
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(c.sharedDir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// askPatiently is ask for the slow steps. If one runs out of time, its error says how to raise the limit.
func (c *nodeCluster) askPatiently(ctx context.Context, request call) error {
	began := time.Now()
	err := c.ask(ctx, c.timeout, request)
	if err != nil && ctx.Err() == nil && time.Since(began) >= kubeadmShare(c.timeout) {
		return fmt.Errorf("%w\n%s", err, raiseTheLimit)
	}
	return err
}

func (c *nodeCluster) ask(ctx context.Context, timeout time.Duration, request call) error {
	late := fmt.Errorf("kind %s: not done after %s", request.Operation, timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()
	request.Cluster = c.name
	var chatter strings.Builder
	_, err := c.engine.ask(ctx, request, &chatter)
	// A log that cannot be written must not keep a node from being deleted.
	_, _ = io.WriteString(c.log, chatter.String())
	if err != nil && errors.Is(context.Cause(ctx), late) {
		return late
	}
	return err
}

func (c *nodeCluster) Info() clusters.Info { return c.info }

func (c *nodeCluster) Lost() <-chan error { return c.lost }

func (c *nodeCluster) CollectLogs(ctx context.Context) error {
	return c.ask(ctx, logsTimeout, call{Operation: collectLogs, Target: filepath.Join(c.spec.LogDir, "kind")})
}

// Stop deletes the node even if ctx is cancelled, as it is after Ctrl-C.
func (c *nodeCluster) Stop(ctx context.Context) error {
	c.stopOnce.Do(func() {
		ctx := context.WithoutCancel(ctx)
		removeImage := c.pulledImage != "" && !c.hasSpareDisk(ctx)
		if err := c.ask(ctx, deleteTimeout, call{Operation: deleteCluster, Target: c.info.Kubeconfig}); err != nil {
			c.stopErr = fmt.Errorf("the kind cluster %s is left for `kubeskew clean`: %w", c.name, err)
		}
		if removeImage {
			c.removePulledImage(ctx)
		}
		for _, release := range slices.Backward(c.release) {
			release()
		}
	})
	return c.stopErr
}
