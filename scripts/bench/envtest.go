package main

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/matrix"
)

// envtest times the start and stop of a server of each version.
func (b *bench) envtest(versions ...clusters.Version) func(context.Context) (float64, error) {
	return func(ctx context.Context) (float64, error) {
		began := time.Now()
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(min(b.parallel, matrix.BootsAtOnce())) // more would slow the baseline, and flatter us
		for _, version := range versions {
			group.Go(func() error { return b.bootEnvtest(ctx, version) })
		}
		err := group.Wait()
		return time.Since(began).Seconds(), err
	}
}

func (b *bench) bootEnvtest(ctx context.Context, version clusters.Version) error {
	server, err := b.store.Get(ctx, version, nil)
	if err != nil {
		return err
	}
	etcd, err := exec.LookPath(b.etcd)
	if err != nil {
		return errors.Join(errors.New("envtest needs an etcd program: put one on PATH"), err)
	}
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: 3 * time.Minute}
	env.ControlPlane.Etcd = &envtest.Etcd{Path: etcd}
	env.ControlPlane.GetAPIServer().Path = server.Path
	// As in our launcher: no address but loopback.
	args := env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	if gates := fixtures.Gates(version.Minor); len(gates) > 0 {
		args.Set("feature-gates", strings.Join(gates, "=true,")+"=true")
	}
	if _, err := env.Start(); err != nil {
		return err
	}
	return env.Stop()
}
