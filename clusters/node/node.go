// Package node simulates a node, on which Pods become ready and no container runs.
// It stands in for the scheduler and the kubelet. It never replaces an object: it binds, patches and deletes.
package node

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/client-go/dynamic"

	"github.com/kubeskew/kubeskew/clusters"
)

// UserAgent marks the simulated node's requests. The server takes it as their field manager too.
const UserAgent = "kubeskew-node"

// namePrefix begins the name of every run's simulated node.
const namePrefix = "kubeskew-simulated-"

// Name is that of a run's Node.
func Name(runID string) string { return namePrefix + runID }

// withNode is a cluster that has a simulated node.
type withNode struct {
	clusters.Cluster
	node *registration
	log  *os.File

	lost    chan error
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Add gives a cluster a simulated node until the cluster stops. If the node fails, the cluster is lost.
// After an error, the caller still has the cluster to stop.
func Add(ctx context.Context, cluster clusters.Cluster, runID, logDir string) (clusters.Cluster, error) {
	info := cluster.Info()
	config, err := info.RESTConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent = UserAgent
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	logFile, err := os.Create(filepath.Join(logDir, "simulated-node.log"))
	if err != nil {
		return nil, err
	}
	c := &withNode{Cluster: cluster, node: newRegistration(client, info, runID), log: logFile, lost: make(chan error, 1)}
	if err := c.node.register(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("registering the simulated node: %w", err), c.release(ctx))
	}

	// A cluster that is kept outlives the context that started it.
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	pods := newKubelet(client, info, runID, log.New(logFile, "", log.LstdFlags|log.Lmicroseconds))
	c.run(ctx, pods.run)
	if info.HasNodes {
		c.run(ctx, c.node.sendHeartbeats)
	}
	c.running.Go(func() {
		select {
		case cause := <-cluster.Lost():
			c.lose(cause)
		case <-ctx.Done():
		}
	})
	return c, nil
}

func (c *withNode) run(ctx context.Context, task func(context.Context) error) {
	c.running.Go(func() {
		if err := task(ctx); err != nil && ctx.Err() == nil {
			c.lose(fmt.Errorf("the simulated node: %w", err))
		}
	})
}

// lose keeps the first cause.
func (c *withNode) lose(cause error) {
	select {
	case c.lost <- cause:
	default:
	}
}

func (c *withNode) Lost() <-chan error { return c.lost }

func (c *withNode) Stop(ctx context.Context) error {
	c.cancel()
	c.running.Wait()
	return errors.Join(c.release(ctx), c.Cluster.Stop(ctx))
}

// release removes the Node from a cluster that outlives the run. That cluster then deletes any Pods that are left on it.
func (c *withNode) release(ctx context.Context) error {
	c.log.Close()
	if !c.Info().Shared {
		return nil
	}
	return c.node.remove(context.WithoutCancel(ctx))
}
