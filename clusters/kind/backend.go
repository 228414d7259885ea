// Package kind runs whole clusters in containers, through the kind library.
package kind

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
)

// Options choose the engine and the node images.
type Options struct {
	// Engine is one of Engines, or empty for the first that is running.
	Engine string
	// NodeImages replace the pinned images, by minor.
	NodeImages map[int]string
	// Timeout bounds each slow step: creating the node, waiting for it, and loading an image. Zero means DefaultTimeout.
	Timeout time.Duration
}

// DefaultTimeout is three times what a node needs under emulation.
const DefaultTimeout = 10 * time.Minute

type backend struct {
	options Options
	engine  engine
}

// New returns the back end, or an error that is ErrNoEngine.
func New(ctx context.Context, options Options) (clusters.Backend, error) {
	engines, err := runningEngines(ctx, options.Engine)
	if err != nil {
		return nil, err
	}
	return &backend{options: options, engine: engines[0]}, nil
}

func (b *backend) Prepare(ctx context.Context, version clusters.Version, progress clusters.Progress) error {
	_, _, err := b.ensureNodeImage(ctx, version, progress)
	return err
}

func (b *backend) ensureNodeImage(ctx context.Context, version clusters.Version, progress clusters.Progress) (image, digest string, err error) {
	if image, err = b.options.NodeImage(version); err != nil {
		return "", "", err
	}
	name, pinned, isPinned := strings.Cut(image, "@")
	if digest, err = b.engine.imageID(ctx, image); err != nil {
		progress("pulling " + name)
		if _, err = b.engine.run(ctx, "pull", image); err != nil {
			return "", "", err
		}
		digest, err = b.engine.imageID(ctx, image)
	}
	if isPinned {
		digest = pinned
	}
	return image, digest, err
}

func (b *backend) Start(ctx context.Context, spec clusters.Spec, progress clusters.Progress) (clusters.Cluster, error) {
	image, digest, err := b.ensureNodeImage(ctx, spec.Version, progress)
	if err != nil {
		return nil, err
	}
	if spec.Version.IsUnmeasured() {
		// An unknown gate stops a server from starting, and we cannot ask a node image which gates it has.
		spec.Gates = nil
	}
	c, err := newCluster(b.engine, spec, cmp.Or(b.options.Timeout, DefaultTimeout))
	if err != nil {
		return nil, err
	}
	c.info.Source, _, _ = strings.Cut(image, "@")
	c.info.Digest = digest
	if err = c.boot(ctx, image, progress); err == nil {
		return c, nil
	}
	if ctx.Err() == nil {
		// A node that never came up has only some of its logs.
		_ = c.CollectLogs(ctx)
		err = withLogs(err, spec.LogDir)
	}
	return nil, errors.Join(err, c.Stop(ctx))
}
