package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/matrix"
)

func quiet(string) {}

func (b *bench) floor(ctx context.Context) (float64, error) { return b.everyVersion(ctx, b.bootOurs) }

func (b *bench) envtestFloor(ctx context.Context) (float64, error) {
	return b.everyVersion(ctx, b.bootEnvtest)
}

func (b *bench) oneCluster(ctx context.Context) (float64, error) {
	return timed(func() error { return b.bootOurs(ctx, newest) })
}

func (b *bench) oneEnvtest(ctx context.Context) (float64, error) {
	return timed(func() error { return b.bootEnvtest(ctx, newest) })
}

func (b *bench) everyVersion(ctx context.Context, boot func(context.Context, clusters.Version) error) (float64, error) {
	return timed(func() error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(min(b.parallel, matrix.BootsAtOnce())) // more would slow the baseline, and flatter us
		for _, version := range clusters.AllVersions() {
			group.Go(func() error { return boot(ctx, version) })
		}
		return group.Wait()
	})
}

func (b *bench) bootOurs(ctx context.Context, version clusters.Version) error {
	logs, err := os.MkdirTemp(b.scratch, "logs-")
	if err != nil {
		return err
	}
	cluster, err := apiserver.New(b.store).Start(ctx, clusters.Spec{Version: version, Gates: fixtures.Gates(version.Minor), LogDir: logs}, quiet)
	if err != nil {
		return err
	}
	return cluster.Stop(ctx)
}

func (b *bench) bootEnvtest(ctx context.Context, version clusters.Version) error {
	server, err := b.store.Get(ctx, version, quiet)
	if err != nil {
		return err
	}
	etcd, err := exec.LookPath(b.etcd)
	if err != nil {
		return errors.Join(errors.New("envtest needs an etcd program: put one on PATH"), err)
	}
	env := &envtest.Environment{UseExistingCluster: ptr.To(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: 3 * time.Minute}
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
