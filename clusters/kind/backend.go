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
func New(ctx context.Context, options Options) (clusters.NodeBackend, error) {
	engines, err := runningEngines(ctx, options.Engine)
	if err != nil {
		return nil, err
	}
	return &backend{options: options, engine: engines[0]}, nil
}

// Prepare pulls nothing. An image is pulled when its cluster starts, so that few are pulled at once,
// and each can be removed before the next if the disk is small.
func (b *backend) Prepare(_ context.Context, spec clusters.Spec, _ clusters.Progress) error {
	_, err := b.options.NodeImage(spec.Version)
	return err
}

// A nodeImage is one that the engine has.
type nodeImage struct {
	name, digest string
	// pulled says that the engine did not have it before.
	pulled bool
}

func (b *backend) ensureNodeImage(ctx context.Context, version clusters.Version, progress clusters.Progress) (image nodeImage, err error) {
	if image.name, err = b.options.NodeImage(version); err != nil {
		return image, err
	}
	tag, pinned, isPinned := strings.Cut(image.name, "@")
	if image.digest, err = b.engine.imageID(ctx, image.name); err != nil {
		progress("pulling " + tag)
		if _, err = b.engine.run(ctx, "pull", image.name); err != nil {
			return image, err
		}
		image.pulled = true
		image.digest, err = b.engine.imageID(ctx, image.name)
	}
	if isPinned {
		image.digest = pinned
	}
	return image, err
}

func (b *backend) Start(ctx context.Context, spec clusters.Spec, progress clusters.Progress) (clusters.Cluster, error) {
	image, err := b.ensureNodeImage(ctx, spec.Version, progress)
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
	c.info.Source, _, _ = strings.Cut(image.name, "@")
	c.info.Digest = image.digest
	if image.pulled {
		c.pulledImage = image.name
	}
	if err = c.boot(ctx, image.name, progress); err == nil {
		return c, nil
	}
	if ctx.Err() == nil {
		// A node that never came up has only some of its logs.
		_ = c.CollectLogs(ctx)
		err = withLogs(err, spec.LogDir)
	}
	return nil, errors.Join(err, c.Stop(ctx))
}
